//! The imported definitions and the hooks fit each other.

use rilm_dialects::registry;
use rilm_ir::Catalog;
use rilm_syntax::{parse_attr, parse_type};

#[test]
fn every_hook_names_something_that_exists() {
    assert_eq!(registry().stray_hooks(), [""; 0]);
}

#[test]
fn every_default_and_implied_type_can_be_read() {
    let (registry, mut unread, mut count) = (registry(), Vec::new(), 0);
    for spec in registry.op_names().map(|name| registry.op(name).unwrap().spec) {
        let buildable = spec.operands.iter().chain(&spec.results).filter_map(|value| value.constraint.buildable);
        let types = buildable.chain(spec.attributes.iter().filter_map(|attr| attr.value_type));
        unread.extend(types.filter(|text| parse_type(registry, text).is_err()));
        let defaults = spec.attributes.iter().filter_map(|attr| attr.default);
        unread.extend(defaults.filter(|text| parse_attr(registry, text).is_err()));
        count += 1;
    }
    assert_eq!(unread, [""; 0]);
    assert!(count > 2600, "only {count} ops were imported");
}
