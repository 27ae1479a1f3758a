//! The settings that files share, as an input of the database.

use std::sync::Arc;

use rilm_syntax::Registry;
use salsa::Setter;

use crate::{Database, File, Setup};

#[salsa::input]
pub struct Project {
    #[returns(ref)]
    pub setup: Arc<Setup>,
}

impl Project {
    pub fn registry(self, db: &dyn salsa::Database) -> &'static Registry {
        self.setup(db).registry
    }

    /// With the built-in dialects only.
    pub fn plain(db: &Database) -> Project {
        Project::new(db, Arc::default())
    }
}

impl Database {
    /// Gives the file this setup, and tells whether it had another.
    pub fn set_setup(&mut self, file: File, setup: Arc<Setup>) -> bool {
        let is_new = !Arc::ptr_eq(&setup, file.project(self).setup(self));
        if is_new {
            let project = Project::new(self, setup);
            file.set_project(self).to(project);
        }
        is_new
    }
}
