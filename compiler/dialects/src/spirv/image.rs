//! Reading, writing and sampling images.

use rilm_ir::{Check, Op, Result, Type, Verdict, ensure, ensure_plain};
use rilm_syntax::format::{Directive, Parts, Slots};
use rilm_syntax::{Hooks, Parser, Printer, TokenKind};

use super::syntax::{has_bit, quoted_case, spelling};
use super::types::part_count;
use super::{Image, SpirvType, keyword};

const HAS_LEVEL: &str = "either Lod or Grad image operands must be present";

pub(super) fn register(hooks: &mut Hooks) {
    hooks.directive("ImageOperands", Directive::new(parse_operands, print_operands));
    hooks.op("ImageQuerySize").verify(query_size);
    // Each summary in ODS, with what it asks of the image.
    macro_rules! conditions {
        ($($summary:literal: $holds:expr,)*) => {
            [$(($summary, (|op| condition(op, $summary, $holds)) as Check)),*]
        };
    }
    let conditions = conditions! {
        "the Dim operand of the underlying image must be Dim2D or Cube or Rect":
            |it| matches!(keyword(it.dim), "Dim2D" | "Cube" | "Rect"),
        "the Dim operand of the underlying image must not be SubpassData": |it| keyword(it.dim) != "SubpassData",
        "the Dim operand of the underlying image must not be Buffer": |it| keyword(it.dim) != "Buffer",
        "the Dim operand of the underlying image must not be Cube": |it| keyword(it.dim) != "Cube",
        "the MS operand of the underlying image type must be SingleSampled": is_single_sampled,
        "the sampled operand of the underlying image must be SamplerUnknown or NoSampler": |it| !needs_sampler(it),
        "the sampled operand of the underlying image must be NeedSampler": needs_sampler,
    };
    hooks.op("ImageSampleExplicitLod").condition(HAS_LEVEL, |op| {
        let has_level = ["Lod", "Grad"].into_iter().any(|flag| has_bit(op.attr("image_operands"), flag));
        ensure!(op, has_level, "failed to verify that {HAS_LEVEL}");
        Ok(())
    });
    let sampling = ["ImageSampleExplicitLod", "ImageSampleImplicitLod", "ImageSampleProjDrefImplicitLod"];
    hooks.ops(&[&sampling[..], &["ImageDrefGather", "ImageFetch", "ImageRead", "ImageWrite"]].concat(), |op| {
        conditions.iter().fold(op.verify(verify_operands), |op, &(summary, check)| op.condition(summary, check))
    });
}

/// The image that is the op's first operand, sampled or not.
fn image(op: Op<'_>) -> Option<Image> {
    let kind = match SpirvType::of(op.operands().first()?.ty())? {
        SpirvType::SampledImage(inner) => SpirvType::of(inner)?,
        kind => kind,
    };
    if let SpirvType::Image(image) = kind { Some(image) } else { None }
}

fn condition(op: Op<'_>, summary: &str, holds: fn(Image) -> bool) -> Verdict {
    ensure!(op, image(op).is_none_or(holds), "failed to verify that {summary}");
    Ok(())
}

fn is_single_sampled(image: Image) -> bool {
    keyword(image.sampling) == "SingleSampled"
}

fn needs_sampler(image: Image) -> bool {
    keyword(image.sampler_use) == "NeedSampler"
}

fn has_levels(image: Image) -> bool {
    matches!(keyword(image.dim), "Dim1D" | "Dim2D" | "Dim3D" | "Cube")
}

fn layer_components(image: Image) -> i64 {
    (keyword(image.arrayed) == "Arrayed").into()
}

fn parse_operands(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    if p.eat(TokenKind::LSquare) {
        slots.set_attr(0, quoted_case(p, "image_operands")?);
        p.expect(TokenKind::RSquare)?;
    }
    Ok(())
}

fn print_operands(p: &mut Printer<'_>, parts: Parts<'_>) {
    if parts.attr(0).is_some() {
        write!(p, "[\"{}\"]", spelling(parts.attr(0)));
    }
}

fn query_size(op: Op<'_>) -> Verdict {
    let Some(image) = image(op) else { return Ok(()) };
    ensure_plain!(
        op,
        !has_levels(image) || !is_single_sampled(image) || !needs_sampler(image),
        "if Dim is 1D, 2D, 3D, or Cube, it must also have either an MS of 1 or a Sampled of 0 or 2"
    );
    let dimensions = match keyword(image.dim) {
        "Dim1D" | "Buffer" => 1,
        "Dim2D" | "Cube" | "Rect" => 2,
        "Dim3D" => 3,
        _ => return Err(op.plain_error("the Dim operand of the image type must be 1D, 2D, 3D, Buffer, Cube, or Rect")),
    };
    let (expected, found) = (dimensions + layer_components(image), part_count(op.result(0).ty()).unwrap_or(1));
    ensure_plain!(
        op,
        expected == found,
        "expected the result to have {expected} component(s), but found {found} component(s)"
    );
    Ok(())
}

fn verify_operands(op: Op<'_>) -> Verdict {
    let (flags, mut arguments) = (op.attr("image_operands"), op.values("operand_arguments").types());
    let Some(image) = image(op) else { return Ok(()) };
    let is_encoded = flags.is_some() || arguments.len() == 0;
    ensure_plain!(op, is_encoded, "the Image Operands should encode what operands follow, as per Image Operands");
    let [bias, level, gradient] = ["Bias", "Lod", "Grad"].map(|flag| has_bit(flags, flag));
    ensure_plain!(op, !(level && gradient), "it is invalid to set both the Lod and Grad bits");
    let is_explicit = op.name().ends_with("ExplicitLod");
    if bias {
        ensure_plain!(op, op.name().ends_with("ImplicitLod"), "Bias is only valid with implicit-lod instructions");
        verify_level(op, image, "Bias", "", arguments.next())?;
    }
    if level {
        ensure_plain!(op, is_explicit, "Lod is only valid with explicit-lod and fetch instructions");
        verify_level(op, image, "Lod", "for sampling operations, ", arguments.next())?;
    }
    if gradient {
        ensure_plain!(op, is_explicit, "Grad is only valid with explicit-lod instructions");
        let pair = arguments.next().zip(arguments.next());
        verify_gradient(
            op,
            image,
            pair.ok_or_else(|| op.plain_error("Grad operand requires 2 arguments (scalars or vectors)"))?,
        )?;
    }
    ensure_plain!(op, arguments.len() == 0, "too many image operand arguments have been provided");
    Ok(())
}

fn verify_single_sampled(op: Op<'_>, image: Image, flag: &str) -> Verdict {
    ensure_plain!(
        op,
        is_single_sampled(image),
        "{flag} must only be used with an image type that has a MS operand of 0"
    );
    Ok(())
}

fn verify_level(op: Op<'_>, image: Image, flag: &str, context: &str, argument: Option<Type>) -> Verdict {
    ensure_plain!(op, argument.is_some(), "{flag} operand requires 1 argument");
    ensure_plain!(op, argument.is_some_and(Type::is_float), "{context}{flag} must be a floating-point type scalar");
    ensure_plain!(
        op,
        has_levels(image),
        "{flag} must only be used with an image type that has a dim operand of 1D, 2D, 3D, or Cube"
    );
    verify_single_sampled(op, image, flag)
}

fn verify_gradient(op: Op<'_>, image: Image, (x, y): (Type, Type)) -> Verdict {
    verify_single_sampled(op, image, "Grad")?;
    let are_vectors = x.is_vector() && y.is_vector();
    let fits = are_vectors || (x.is_float() && y.is_float());
    ensure_plain!(op, fits, "Grad arguments must be a scalar or vector of floating-point type");
    let components = part_count(op.operand(1).ty()).map_or(1, |count| count - layer_components(image));
    ensure_plain!(
        op,
        [x, y].into_iter().all(|ty| part_count(ty).unwrap_or(1) == components),
        "number of components of each Grad argument must equal the number of components in coordinate, minus the array \
         layer component, if present"
    );
    ensure_plain!(
        op,
        x.element().is_float() && y.element().is_float(),
        "Grad arguments must be a vector of floating-point type"
    );
    Ok(())
}
