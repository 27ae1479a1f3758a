//! The settings that files share, as an input of the database.

use std::path::Path;
use std::sync::Arc;

use rilm_syntax::Registry;
use salsa::Setter;

use crate::{Database, Setup, Setups};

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
    /// Gives the file the setup that holds for its path now, and tells whether that is a new one. It looks at the
    /// times of the project's files, so it is cheap enough for every edit.
    pub fn refresh_project(&mut self, file: crate::File, setups: &Setups) -> bool {
        let setup = setups.for_folder(file.path(self).parent().unwrap_or(Path::new("")));
        let is_new = !Arc::ptr_eq(&setup, file.project(self).setup(self));
        if is_new {
            let project = Project::new(self, setup);
            file.set_project(self).to(project);
        }
        is_new
    }
}
