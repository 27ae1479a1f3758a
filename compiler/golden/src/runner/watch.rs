//! Notices which tests have to run again.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::SystemTime;

use super::Test;

#[derive(Default)]
pub struct Watcher {
    /// For each test, when its file and the project's tools were last changed.
    seen: BTreeMap<String, Vec<Option<SystemTime>>>,
}

impl Watcher {
    /// Those of `tests` that are new, or whose file or tools have changed, since the last call.
    pub fn changed(&mut self, mut tests: Vec<Test>) -> Vec<Test> {
        let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
        tests.retain(|Test { name, path, config, .. }| {
            let files = std::iter::once(path).chain(config.tools.values()).chain(&config.path);
            let times: Vec<_> = files.map(|file| modified(file)).collect();
            self.seen.insert(name.clone(), times.clone()) != Some(times)
        });
        tests
    }
}
