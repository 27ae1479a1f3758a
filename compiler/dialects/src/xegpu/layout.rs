//! How data is spread over subgroups, instructions and lanes.

use rilm_ir::{Attr, Instance, Op, Verdict, ensure};
use rilm_syntax::Hooks;

use crate::shared::{Refusal, require};

pub(super) const NAME: &str = "xegpu.layout";
const FIELDS: [&str; 6] = ["sg_layout", "sg_data", "inst_data", "lane_layout", "lane_data", "order"];

pub(super) fn register(hooks: &mut Hooks) {
    hooks.attr("layout").verify(verify_layout);
    hooks.attr("slice").verify(verify_slice);
    hooks.attr("range").verify(|it| {
        let [start, end] = ["start", "end"].map(|name| it.param(name).and_then(Attr::as_int).unwrap_or(0));
        require!(start < end, "'end' : {end} must be greater than 'start' : {start}");
        Ok(())
    });
    hooks.op("convert_layout").verify(verify_conversion);
}

/// A list that the layout leaves out is empty.
pub(super) struct Layout {
    subgroups: Vec<i64>,
    subgroup_data: Vec<i64>,
    instruction_data: Vec<i64>,
    pub lanes: Vec<i64>,
    pub lane_data: Vec<i64>,
}

fn list(it: &Instance, name: &str) -> Option<Vec<i64>> {
    it.param(name)?.to_ints()
}

impl Layout {
    /// That of a layout or a slice of one.
    pub(super) fn of(attr: &Attr) -> Option<Layout> {
        let Some(slice) = attr.instance_of("xegpu.slice") else {
            let it = attr.instance_of(NAME)?;
            let [subgroups, subgroup_data, instruction_data, lanes, lane_data, _] =
                FIELDS.map(|name| list(it, name).unwrap_or_default());
            return Some(Layout { subgroups, subgroup_data, instruction_data, lanes, lane_data });
        };
        let (mut it, dropped) = (Layout::of(slice.param("parent")?)?, list(slice, "dims")?);
        for sizes in
            [&mut it.subgroups, &mut it.subgroup_data, &mut it.instruction_data, &mut it.lanes, &mut it.lane_data]
        {
            *sizes = (0..).zip(&*sizes).filter(|(dim, _)| !dropped.contains(dim)).map(|(_, &size)| size).collect();
        }
        Some(it)
    }

    pub(super) fn rank(&self) -> usize {
        self.subgroups.len().max(self.instruction_data.len()).max(self.lanes.len())
    }

    pub(super) fn distributes(&self, shape: &[i64]) -> bool {
        let of_subgroup = share(shape, &self.subgroups, &self.subgroup_data, true);
        let of_instruction = of_subgroup.and_then(|shape| share(&shape, &[], &self.instruction_data, false));
        of_instruction.and_then(|shape| share(&shape, &self.lanes, &self.lane_data, false)).is_some()
    }
}

fn ratio(whole: &[i64], part: &[i64]) -> Option<Vec<i64>> {
    let each = whole.iter().zip(part).map(|(whole, &part)| (whole.checked_rem(part)? == 0).then(|| whole / part));
    each.collect::<Option<_>>().filter(|_| whole.len() == part.len())
}

/// What each of `holders` takes at a time, if the shape divides evenly. Where `may_wrap`, several may hold the same.
fn share(shape: &[i64], holders: &[i64], data: &[i64], may_wrap: bool) -> Option<Vec<i64>> {
    let divide = |whole: &[i64], part: &[i64]| match part {
        [] => Some(whole.to_vec()),
        _ => ratio(whole, part).or_else(|| ratio(part, whole).filter(|_| may_wrap).map(|_| whole.to_vec())),
    };
    let each = divide(shape, holders)?;
    divide(&each, data).map(|_| if data.is_empty() { each } else { data.to_vec() })
}

fn verify_layout(it: &Instance) -> Refusal {
    let [subgroups, subgroup_data, instruction, lanes, lane_data, order] =
        FIELDS.map(|name| Some(list(it, name)?.len()));
    let agree = |a: Option<usize>, b: Option<usize>| a.zip(b).is_none_or(|(a, b)| a == b);
    require!(
        subgroups.or(instruction).or(lanes).is_some(),
        "expected at least one of sg_layout, inst_data or lane_layout"
    );
    require!(agree(subgroups, instruction), "expected sg_layout and inst_data to have the same rank");
    require!(agree(subgroups, lanes), "expected sg_layout and lane_layout to have the same rank");
    if let Some((instruction, lanes)) = instruction.zip(lanes) {
        require!(
            instruction == lanes,
            "expected inst_data and lane_layout to have the same rank, got inst_data {instruction}, lane_layout {lanes}"
        );
    }
    let levels = [("sg", subgroups, subgroup_data), ("lane", lanes, lane_data)];
    for (level, holders, data) in levels {
        require!(data.is_none() || holders.is_some(), "expected {level}_layout being used with {level}_data");
        require!(agree(data, holders), "expected {level}_data and {level}_layout to have the same rank");
    }
    require!(order.is_none() || subgroups.or(lanes).is_some(), "expected sg_layout/lane_layout being used with order");
    for (level, holders, _) in levels {
        require!(agree(order, holders), "expected order and {level}_layout to have the same rank");
    }
    Ok(())
}

fn verify_slice(it: &Instance) -> Refusal {
    let Some((parent, dims)) = it.param("parent").and_then(Layout::of).zip(list(it, "dims")) else { return Ok(()) };
    for (index, dim) in dims.iter().enumerate() {
        require!((0..parent.rank() as i64).contains(dim), "invalid dim ({dim}) in slice attribute.");
        require!(!dims[..index].contains(dim), "repeated dim ({dim}) in slice attribute.");
    }
    Ok(())
}

fn verify_conversion(op: Op<'_>) -> Verdict {
    let [Some(input), Some(target)] = ["input_layout", "target_layout"].map(|name| Layout::of(op.attr(name)?)) else {
        return Ok(());
    };
    ensure!(
        op,
        input.subgroups.is_empty() == target.subgroups.is_empty(),
        "expected input layout and target layout be WgLayout or SgLayout at the same time."
    );
    for (layout, what) in [(input, "input"), (target, "target")] {
        ensure!(
            op,
            layout.distributes(op.operand(0).ty().shape()),
            "invalid {what} layout, data cannot be evenly distributed."
        );
    }
    Ok(())
}
