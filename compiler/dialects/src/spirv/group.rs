//! The ops that the invocations of a group run together.

use rilm_ir::{Check, Op, Signedness, Verdict, ensure};
use rilm_syntax::Hooks;

use super::types::part_count;
use super::{TargetEnv, constant};
use crate::shared::query::ancestor;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.each_op(|name, op| {
        let name = name.trim_start_matches("spirv.").trim_start_matches("KHR.");
        let check: Check = match name.strip_prefix("Group") {
            // ODS checks the scope of these.
            None | Some("NonUniformAll" | "NonUniformAny" | "NonUniformAllEqual" | "NonUniformBallotBitCount") => {
                return;
            }
            Some("Broadcast") => verify_broadcast,
            Some("NonUniformBroadcast") => verify_non_uniform_broadcast,
            Some(rest) if rest.starts_with("NonUniformShuffle") => verify_shuffle,
            Some(rest) if rest.starts_with("NonUniform") => verify_clustered,
            Some(_) => verify_scope,
        };
        op.verify(check);
    });
}

fn verify_scope(op: Op<'_>) -> Verdict {
    let is_group = matches!(op.enum_attr("execution_scope"), None | Some("Workgroup" | "Subgroup"));
    ensure!(op, is_group, "execution scope must be 'Workgroup' or 'Subgroup'");
    Ok(())
}

fn verify_broadcast(op: Op<'_>) -> Verdict {
    verify_scope(op)?;
    if let Some(count) = part_count(op.operand(1).ty()) {
        ensure!(
            op,
            matches!(count, 2 | 3),
            "localid is a vector and can be with only  2 or 3 components, actual number is {count}"
        );
    }
    Ok(())
}

fn verify_non_uniform_broadcast(op: Op<'_>) -> Verdict {
    verify_scope(op)?;
    let target = ancestor(op, "spirv.module").and_then(TargetEnv::around);
    let takes_any = target.is_some_and(|target| target.offers.minor_version >= 5);
    let is_constant = constant::comes_from(op.operand(1), &["Constant", "mlir.referenceof"]);
    ensure!(op, takes_any || is_constant, "id must be the result of a constant op");
    Ok(())
}

fn verify_shuffle(op: Op<'_>) -> Verdict {
    verify_scope(op)?;
    let is_signed = op.operand(1).ty().signedness() == Some(Signedness::Signed);
    ensure!(op, !is_signed, "second operand must be a singless/unsigned integer");
    Ok(())
}

fn verify_clustered(op: Op<'_>) -> Verdict {
    verify_scope(op)?;
    let Some(size) = op.values("cluster_size").first() else {
        let is_clustered = op.enum_attr("group_operation") == Some("ClusteredReduce");
        ensure!(op, !is_clustered, "cluster size operand must be provided for 'ClusteredReduce' group operation");
        return Ok(());
    };
    let size = constant::integer(size).ok_or_else(|| op.error("cluster size operand must come from a constant op"))?;
    ensure!(op, (size as u32).is_power_of_two(), "cluster size operand must be a power of two");
    Ok(())
}
