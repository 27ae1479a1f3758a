//! Progress through many files.

use indicatif::{ProgressBar, ProgressStyle};

/// A bar on standard error, which stays hidden unless that is a terminal.
pub(crate) fn bar(steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} {wide_msg}").expect("the template is well formed");
    ProgressBar::new(steps as u64).with_style(style)
}
