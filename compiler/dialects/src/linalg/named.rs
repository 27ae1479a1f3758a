//! The named ops, each as its loops, the subscripts of its operands and what its body computes.

use std::sync::{LazyLock, OnceLock};

use rilm_ir::{AffineExpr, AffineMap, Attr};
use rustc_hash::FxHashMap;

use super::IteratorType;

/// What the region of a named op computes, where `out` is the last argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Body {
    /// The function with this name, of this many inputs.
    Apply(&'static str, usize),
    /// The input, cast to the type of `out`.
    Copy,
    Fill,
    Random,
    /// `out + a * b`.
    Product,
    /// `out + (a - a_zero) * (b - b_zero)`. The zero points are two more inputs, both scalars.
    QuantizedProduct,
    /// The function with this name, of `out` and the input. The second input gives only the window's shape.
    Pool(&'static str),
}

impl Body {
    /// The body of a `linalg.elementwise` of this kind.
    pub(super) fn applying(kind: &str) -> Option<Body> {
        POINTWISE.iter().map(|op| op.1).find(|body| matches!(body, Body::Apply(function, _) if *function == kind))
    }

    pub(super) fn inputs(self) -> usize {
        match self {
            Body::Apply(_, inputs) => inputs,
            Body::Copy | Body::Fill => 1,
            Body::Product | Body::Pool(_) => 2,
            Body::Random => 3,
            Body::QuantizedProduct => 4,
        }
    }
}

/// The ops that work element by element at any rank.
const POINTWISE: &[(&str, Body)] = &[
    ("copy", Body::Copy),
    ("fill", Body::Fill),
    ("exp", Body::Apply("exp", 1)),
    ("log", Body::Apply("log", 1)),
    ("abs", Body::Apply("abs", 1)),
    ("ceil", Body::Apply("ceil", 1)),
    ("floor", Body::Apply("floor", 1)),
    ("negf", Body::Apply("negf", 1)),
    ("reciprocal", Body::Apply("reciprocal", 1)),
    ("round", Body::Apply("round", 1)),
    ("sqrt", Body::Apply("sqrt", 1)),
    ("rsqrt", Body::Apply("rsqrt", 1)),
    ("square", Body::Apply("square", 1)),
    ("tanh", Body::Apply("tanh", 1)),
    ("erf", Body::Apply("erf", 1)),
    ("add", Body::Apply("add", 2)),
    ("sub", Body::Apply("sub", 2)),
    ("mul", Body::Apply("mul", 2)),
    ("div", Body::Apply("div", 2)),
    ("div_unsigned", Body::Apply("div_unsigned", 2)),
    ("max", Body::Apply("max_signed", 2)),
    ("min", Body::Apply("min_signed", 2)),
    ("powf", Body::Apply("powf", 2)),
    ("select", Body::Apply("select", 3)),
];

/// `loops: input,input -> output`, with one letter a loop. A loop that the output lacks is a reduction. A capital
/// runs over a window: where there is a loop `H`, the first input's `h` stands for `h * stride + H * dilation`.
const INDEXED: &[(&str, &str, Body)] = &[
    ("fill_rng_2d", "mn: ,, -> mn", Body::Random),
    ("dot", "k: k,k -> ", Body::Product),
    ("matvec", "mk: mk,k -> m", Body::Product),
    ("vecmat", "nk: k,kn -> n", Body::Product),
    ("matmul", "mnk: mk,kn -> mn", Body::Product),
    ("batch_matvec", "bmk: bmk,bk -> bm", Body::Product),
    ("batch_vecmat", "bnk: bk,bkn -> bn", Body::Product),
    ("batch_matmul", "bmnk: bmk,bkn -> bmn", Body::Product),
    ("batch_reduce_matmul", "bmnk: bmk,bkn -> mn", Body::Product),
    ("quantized_matmul", "mnk: mk,kn,, -> mn", Body::QuantizedProduct),
    ("quantized_batch_matmul", "bmnk: bmk,bkn,, -> bmn", Body::QuantizedProduct),
    ("mmt4d", "mnkxyz: mkxz,nkyz -> mnxy", Body::Product),
    ("batch_mmt4d", "bmnkxyz: bmkxz,bnkyz -> bmnxy", Body::Product),
    ("conv_1d", "wW: w,W -> w", Body::Product),
    ("conv_2d", "hwHW: hw,HW -> hw", Body::Product),
    ("conv_3d", "dhwDHW: dhw,DHW -> dhw", Body::Product),
    ("conv_1d_nwc_wcf", "nwfWc: nwc,Wcf -> nwf", Body::Product),
    ("conv_1d_ncw_fcw", "nfwcW: ncw,fcW -> nfw", Body::Product),
    ("conv_2d_nhwc_hwcf", "nhwfHWc: nhwc,HWcf -> nhwf", Body::Product),
    ("conv_2d_nhwc_hwcf_q", "nhwfHWc: nhwc,HWcf,, -> nhwf", Body::QuantizedProduct),
    ("conv_2d_nhwc_fhwc", "nhwfHWc: nhwc,fHWc -> nhwf", Body::Product),
    ("conv_2d_nhwc_fhwc_q", "nhwfHWc: nhwc,fHWc,, -> nhwf", Body::QuantizedProduct),
    ("conv_2d_nchw_fchw", "nfhwcHW: nchw,fcHW -> nfhw", Body::Product),
    ("conv_2d_nchw_fchw_q", "nfhwcHW: nchw,fcHW,, -> nfhw", Body::QuantizedProduct),
    ("conv_2d_ngchw_fgchw", "ngfhwcHW: ngchw,fgcHW -> ngfhw", Body::Product),
    ("conv_2d_ngchw_gfchw", "ngfhwcHW: ngchw,gfcHW -> ngfhw", Body::Product),
    ("conv_2d_ngchw_gfchw_q", "ngfhwcHW: ngchw,gfcHW,, -> ngfhw", Body::QuantizedProduct),
    ("conv_2d_nhwgc_gfhwc", "nhwgfHWc: nhwgc,gfHWc -> nhwgf", Body::Product),
    ("conv_2d_nhwgc_gfhwc_q", "nhwgfHWc: nhwgc,gfHWc,, -> nhwgf", Body::QuantizedProduct),
    ("conv_3d_ndhwc_dhwcf", "ndhwfDHWc: ndhwc,DHWcf -> ndhwf", Body::Product),
    ("conv_3d_ndhwc_dhwcf_q", "ndhwfDHWc: ndhwc,DHWcf,, -> ndhwf", Body::QuantizedProduct),
    ("conv_3d_ncdhw_fcdhw", "nfdhwcDHW: ncdhw,fcDHW -> nfdhw", Body::Product),
    ("depthwise_conv_1d_nwc_wc", "nwcW: nwc,Wc -> nwc", Body::Product),
    ("depthwise_conv_1d_ncw_cw", "nwcW: ncw,cW -> ncw", Body::Product),
    ("depthwise_conv_1d_nwc_wcm", "nwcmW: nwc,Wcm -> nwcm", Body::Product),
    ("depthwise_conv_2d_nhwc_hwc", "nhwcHW: nhwc,HWc -> nhwc", Body::Product),
    ("depthwise_conv_2d_nhwc_hwc_q", "nhwcHW: nhwc,HWc,, -> nhwc", Body::QuantizedProduct),
    ("depthwise_conv_2d_nchw_chw", "nhwcHW: nchw,cHW -> nchw", Body::Product),
    ("depthwise_conv_2d_nhwc_hwcm", "nhwcmHW: nhwc,HWcm -> nhwcm", Body::Product),
    ("depthwise_conv_2d_nhwc_hwcm_q", "nhwcmHW: nhwc,HWcm,, -> nhwcm", Body::QuantizedProduct),
    ("depthwise_conv_3d_ndhwc_dhwc", "ndhwDHWc: ndhwc,DHWc -> ndhwc", Body::Product),
    ("depthwise_conv_3d_ncdhw_cdhw", "ndhwDHWc: ncdhw,cDHW -> ncdhw", Body::Product),
    ("depthwise_conv_3d_ndhwc_dhwcm", "ndhwmDHWc: ndhwc,DHWcm -> ndhwcm", Body::Product),
    ("pooling_nwc_sum", "nwcW: nwc,W -> nwc", Body::Pool("add")),
    ("pooling_nwc_max", "nwcW: nwc,W -> nwc", Body::Pool("max_signed")),
    ("pooling_nwc_min", "nwcW: nwc,W -> nwc", Body::Pool("min_signed")),
    ("pooling_nwc_max_unsigned", "nwcW: nwc,W -> nwc", Body::Pool("max_unsigned")),
    ("pooling_nwc_min_unsigned", "nwcW: nwc,W -> nwc", Body::Pool("min_unsigned")),
    ("pooling_ncw_sum", "ncwW: ncw,W -> ncw", Body::Pool("add")),
    ("pooling_ncw_max", "ncwW: ncw,W -> ncw", Body::Pool("max_signed")),
    ("pooling_nhwc_sum", "nhwcHW: nhwc,HW -> nhwc", Body::Pool("add")),
    ("pooling_nhwc_max", "nhwcHW: nhwc,HW -> nhwc", Body::Pool("max_signed")),
    ("pooling_nhwc_min", "nhwcHW: nhwc,HW -> nhwc", Body::Pool("min_signed")),
    ("pooling_nhwc_max_unsigned", "nhwcHW: nhwc,HW -> nhwc", Body::Pool("max_unsigned")),
    ("pooling_nhwc_min_unsigned", "nhwcHW: nhwc,HW -> nhwc", Body::Pool("min_unsigned")),
    ("pooling_nchw_sum", "nchwHW: nchw,HW -> nchw", Body::Pool("add")),
    ("pooling_nchw_max", "nchwHW: nchw,HW -> nchw", Body::Pool("max_signed")),
    ("pooling_ndhwc_sum", "ndhwcDHW: ndhwc,DHW -> ndhwc", Body::Pool("add")),
    ("pooling_ndhwc_max", "ndhwcDHW: ndhwc,DHW -> ndhwc", Body::Pool("max_signed")),
    ("pooling_ndhwc_min", "ndhwcDHW: ndhwc,DHW -> ndhwc", Body::Pool("min_signed")),
];

pub(super) struct Named {
    pub body: Body,
    /// `None` for a pointwise op.
    pub subscripts: Option<Subscripts>,
}

impl Named {
    /// The names of all the ops, without the dialect.
    pub(super) fn names() -> impl Iterator<Item = &'static str> {
        POINTWISE.iter().map(|op| op.0).chain(INDEXED.iter().map(|op| op.0))
    }

    /// Finds an op by its full name.
    pub(super) fn find(name: &str) -> Option<&'static Named> {
        static TABLE: LazyLock<FxHashMap<&str, Named>> = LazyLock::new(|| {
            let pointwise = POINTWISE.iter().map(|&(name, body)| (name, Named { body, subscripts: None }));
            let indexed = |&(name, text, body)| (name, Named { body, subscripts: Some(Subscripts::read(text)) });
            pointwise.chain(INDEXED.iter().map(indexed)).collect()
        });
        TABLE.get(name.strip_prefix("linalg.")?)
    }
}

pub(super) struct Subscripts {
    loops: &'static str,
    inputs: &'static str,
    output: &'static str,
    plain_maps: OnceLock<Attr>,
}

impl Subscripts {
    fn read(text: &'static str) -> Subscripts {
        let (loops, operands) = text.split_once(": ").expect("loops come first");
        let (inputs, output) = operands.split_once(" -> ").expect("the output comes last");
        Subscripts { loops, inputs, output, plain_maps: OnceLock::new() }
    }

    pub(super) fn iterator_types(&self) -> Vec<IteratorType> {
        self.loops.chars().map(|letter| IteratorType::reducing_if(!self.output.contains(letter))).collect()
    }

    /// The array of maps for strides and dilations of one.
    pub(super) fn plain_maps(&self) -> &Attr {
        self.plain_maps.get_or_init(|| Attr::array(self.maps(&[], &[]).into_iter().map(Attr::affine_map)))
    }

    /// Strides and dilations that are not given are one.
    pub(super) fn maps(&self, strides: &[i64], dilations: &[i64]) -> Vec<AffineMap> {
        let dim = |letter: char| AffineExpr::Dim(self.loops.find(letter).expect("each subscript is a loop"));
        let sliding = |letter: char| {
            let window = letter.to_ascii_uppercase();
            let Some(axis) = self.loops.chars().filter(char::is_ascii_uppercase).position(|found| found == window)
            else {
                return dim(letter);
            };
            let factor = |factors: &[i64]| factors.get(axis).copied().unwrap_or(1);
            let mut terms = [(letter, factor(strides)), (window, factor(dilations))];
            terms.sort_by_key(|&(letter, _)| self.loops.find(letter));
            terms.into_iter().fold(AffineExpr::Const(0), |sum, (letter, factor)| sum + dim(letter) * factor)
        };
        let map = |(operand, letters): (usize, &str)| {
            let subscript = |letter| if operand == 0 { sliding(letter) } else { dim(letter) };
            AffineMap::new(self.loops.len(), 0, letters.chars().map(subscript))
        };
        self.inputs.split(',').chain([self.output]).enumerate().map(map).collect()
    }
}
