//! The settings that files share.

use rilm_syntax::Registry;

#[salsa::input]
pub struct Project {
    #[returns(copy)]
    pub registry: &'static Registry,
}

impl Project {
    /// With the built-in dialects only.
    pub fn plain(db: &crate::Database) -> Project {
        Project::new(db, rilm_dialects::registry())
    }
}
