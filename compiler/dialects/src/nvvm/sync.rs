//! Barriers, fences, and what the threads of a warp do together.

use rilm_ir::{Op, Type, Verdict, bail, ensure, ensure_plain};
use rilm_syntax::Hooks;

use super::{CLUSTER, case, has, members, space};
use crate::shared::tables::verifiers;

pub(super) fn register(hooks: &mut Hooks) {
    let arrivals =
        ["mbarrier.arrive", "mbarrier.arrive_drop", "mbarrier.arrive.expect_tx", "mbarrier.arrive_drop.expect_tx"];
    let others = ["mbarrier.complete_tx", "mbarrier.expect_tx", "mbarrier.test.wait", "mbarrier.try_wait"];
    hooks.ops(&[arrivals, others].concat(), |op| op.verify(memory_barrier));
    verifiers(
        hooks,
        &[
            ("barrier", barrier),
            ("fence.proxy", proxy),
            ("fence.proxy.acquire", one_way_proxy),
            ("fence.proxy.release", one_way_proxy),
            ("fence.proxy.sync_restrict", restricted_proxy),
            ("fence.sync_restrict", order),
            ("shfl.sync", shuffle),
            ("match.sync", matching),
            ("vote.sync", vote),
            ("redux.sync", reduction),
            ("clusterlaunchcontrol.query.cancel", cancellation),
            ("setmaxregister", register_count),
            ("pmevent", event),
            ("prmt", permutation),
        ],
    );
}

fn memory_barrier(op: Op<'_>) -> Verdict {
    let (scope, is_remote, returns) = (case(op, "scope"), space(op, "addr") == Some(CLUSTER), has(op, "res"));
    if has(op, "predicate") {
        ensure_plain!(op, scope == "cta", "mbarrier scope must be CTA when using predicate");
        ensure_plain!(op, !is_remote, "mbarrier in shared_cluster space is not supported when using predicate");
        ensure_plain!(op, !returns, "return-value is not supported when using predicate");
        ensure_plain!(op, !has(op, "relaxed"), "mbarrier with relaxed semantics is not supported when using predicate");
    }
    ensure_plain!(op, matches!(scope, "cta" | "cluster"), "mbarrier scope must be either CTA or Cluster");
    ensure_plain!(op, !(is_remote && returns), "mbarrier in shared_cluster space cannot return any value");
    Ok(())
}

fn barrier(op: Op<'_>) -> Verdict {
    let [id, threads, reduces, predicate] =
        ["barrierId", "numberOfThreads", "reductionOp", "reductionPredicate"].map(|name| has(op, name));
    ensure!(op, id || !threads, "barrier id is missing, it should be set between 0 to 15");
    ensure!(op, !(id && (reduces || predicate)), "reduction are only available when id is 0");
    ensure!(op, reduces == predicate, "reduction predicate and reduction operation must be specified together");
    Ok(())
}

fn proxy(op: Op<'_>) -> Verdict {
    match (case(op, "kind"), has(op, "space")) {
        ("tensormap", _) => bail!(op, "tensormap proxy is not a supported proxy kind"),
        ("generic", _) => bail!(op, "generic proxy not a supported proxy kind"),
        ("async.shared", false) => bail!(op, "async_shared fence requires space attribute"),
        ("async.shared", true) | (_, false) => Ok(()),
        _ => bail!(op, "only async_shared fence can have space attribute"),
    }
}

fn one_way_proxy(op: Op<'_>) -> Verdict {
    for (name, end, kind) in [("fromProxy", "from", "generic"), ("toProxy", "to", "tensormap")] {
        let fits = op.enum_attr(name).is_none_or(|found| found == kind);
        ensure!(op, fits, "uni-directional proxies only support {kind} for {end}_proxy attribute");
    }
    Ok(())
}

fn order(op: Op<'_>) -> Verdict {
    ensure!(op, matches!(case(op, "order"), "acquire" | "release"), "only acquire and release semantics are supported");
    Ok(())
}

fn restricted_proxy(op: Op<'_>) -> Verdict {
    order(op)?;
    ensure!(op, matches!(case(op, "fromProxy"), "" | "generic"), "only generic is support for from_proxy attribute");
    ensure!(op, matches!(case(op, "toProxy"), "" | "async"), "only async is supported for to_proxy attribute");
    Ok(())
}

fn shuffle(op: Op<'_>) -> Verdict {
    let (value, result, tells) = (op.type_of("val"), op.result(0).ty(), has(op, "return_value_and_is_valid"));
    let expect = |what: &str, expected: Type, found: Type| {
        ensure!(op, expected == found, "expected {what} to be of type '{expected}' but got '{found}' instead");
        Ok(())
    };
    match members(result).as_deref() {
        None if !tells => expect("return type", value, result),
        Some(_) if !tells => {
            bail!(op, "\"return_value_and_is_valid\" attribute must be specified when the return type is a struct type")
        }
        Some(&[first, second]) => {
            expect("first element in the returned struct", value, first)?;
            expect("second element in the returned struct", Type::i1(), second)
        }
        _ => bail!(op, "expected return type to be a two-element struct"),
    }
}

fn matching(op: Op<'_>) -> Verdict {
    let result = op.result(0).ty();
    match case(op, "kind") {
        "all" => ensure!(
            op,
            members(result) == Some(vec![Type::i32(), Type::i1()]),
            "match.sync 'all' returns a two element struct with first element as i32 and second element as i1"
        ),
        _ => ensure!(op, result == Type::i32(), "match.sync 'any' returns an i32"),
    }
    Ok(())
}

fn vote(op: Op<'_>) -> Verdict {
    let (kinds, ty) =
        if case(op, "kind") == "ballot" { ("'ballot'", Type::i32()) } else { ("'any', 'all' and 'uni'", Type::i1()) };
    ensure!(op, op.result(0).ty() == ty, "vote.sync {kinds} returns an {ty}");
    Ok(())
}

fn reduction(op: Op<'_>) -> Verdict {
    let (ty, kind) = (op.result(0).ty(), case(op, "kind"));
    for flag in ["abs", "nan"] {
        ensure!(op, ty == Type::f32() || !has(op, flag), "{flag} attribute is supported only for f32 type");
    }
    let wanted = if kind.starts_with('f') { Type::f32() } else { Type::i32() };
    ensure!(op, ty == wanted, "'{kind}' redux kind unsupported with '{ty}' type. Only supported type is '{wanted}'.");
    Ok(())
}

fn cancellation(op: Op<'_>) -> Verdict {
    let result = op.result(0).ty();
    match case(op, "query_type") {
        "is_canceled" => ensure!(op, result == Type::i1(), "is_canceled query type returns an i1"),
        _ => ensure!(
            op,
            result == Type::i32(),
            "get_first_cta_id_x, get_first_cta_id_y, get_first_cta_id_z query types return an i32"
        ),
    }
    Ok(())
}

fn register_count(op: Op<'_>) -> Verdict {
    let count = op.int_attr("regCount").unwrap_or(0);
    ensure!(op, count % 8 == 0, "new register size must be multiple of 8");
    ensure!(op, (24..=256).contains(&count), "new register size must be in between 24 to 256");
    Ok(())
}

fn event(op: Op<'_>) -> Verdict {
    match (op.int_attr("eventId"), has(op, "maskedEventId")) {
        (None, false) => bail!(op, "either `id` or `mask` must be set"),
        (Some(_), true) => bail!(op, "`id` and `mask` cannot be set at the same time"),
        (None | Some(0..16), _) => Ok(()),
        _ => bail!(op, "`id` must be between 0 and 15"),
    }
}

fn permutation(op: Op<'_>) -> Verdict {
    let mode = case(op, "mode");
    let takes_two = matches!(mode, "default" | "f4e" | "b4e");
    let rule = if takes_two { "requires" } else { "does not accept" };
    ensure_plain!(op, takes_two == has(op, "hi"), "mode '{mode}' {rule} 'hi' operand.");
    Ok(())
}
