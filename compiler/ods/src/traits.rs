//! Traits that the verifier checks.

use serde::{Deserialize, Serialize};

use crate::predicate::{Predicate, Scope, Term, parts};
use crate::records::{Record, intern};

/// One step of an op's verification.
#[derive(Debug, Serialize, Deserialize)]
pub enum TraitSpec {
    Native(NativeTrait),
    /// C++ classes, as the op's own namespace names them.
    HasParent(Vec<&'static str>),
    /// The place of the constraints on attributes, operands and results among the traits.
    Constraints,
    /// The place of the constraints on regions.
    RegionConstraints,
    Condition {
        summary: &'static str,
        predicate: Predicate,
    },
    /// Each result is inferred to have the type of the operand group at this position.
    ResultsLikeOperand(u16),
    /// An interface that has a verifier, by its short C++ name.
    Interface {
        name: &'static str,
        with_regions: bool,
    },
    /// A dialect's own trait, by its short C++ name, with the text of its template arguments.
    Foreign {
        name: &'static str,
        parameters: &'static str,
    },
}

macro_rules! native_traits {
    ($($name:ident)*) => {
        /// MLIR's own traits that have something to verify.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum NativeTrait { $($name,)* }

        impl NativeTrait {
            fn from_name(name: &str) -> Option<Self> {
                match name { $(stringify!($name) => Some(Self::$name),)* _ => None }
            }
        }
    };
}

native_traits! {
    AttrSizedOperandSegments AttrSizedResultSegments Elementwise IsIdempotent IsInvolution IsIsolatedFromAbove
    IsTerminator NoRegionArguments OperandsAreFloatLike OperandsAreSignlessIntegerLike ResultsAreBoolLike
    ResultsAreFloatLike ResultsAreSignlessIntegerLike ResultsBroadcastableShape SameOperandsAndResultElementType
    SameOperandsAndResultRank SameOperandsAndResultShape SameOperandsAndResultType SameOperandsElementType
    SameOperandsShape SameTypeOperands SingleBlock SingleBlockImplicitTerminator
}

/// MLIR's own traits that only mark an op.
const MARKERS: &str = "AffineScope AlwaysSpeculatableImplTrait AutomaticAllocationScope ConstantLike \
    HasOnlyGraphRegion HasParallelRegion HasRecursiveMemoryEffects InferShapedTypeOpAdaptor InferTensorType \
    InferTypeOpAdaptor IsCommutative MemRefsNormalizable NoTerminator RecursivelySpeculatableImplTrait ReturnLike \
    Scalarizable Tensorizable Vectorizable";

/// `traits` are the op's, with lists flattened, base interfaces first and each only once.
pub(crate) fn import(op: Record<'_>, traits: &[Record<'_>]) -> Vec<TraitSpec> {
    let of_class = |class, wanted| traits.iter().copied().filter(move |record| record.is_a(class) == wanted);
    let mut specs: Vec<_> = of_class("StructuralOpTrait", true).filter_map(native).collect();
    specs.push(TraitSpec::Constraints);
    specs.extend(of_class("PredTrait", true).map(|record| condition(op, record)));
    specs.extend(op.dag("regions").next().map(|_| TraitSpec::RegionConstraints));
    specs.extend(of_class("StructuralOpTrait", false).filter_map(native));
    if specs.iter().any(|spec| matches!(spec, TraitSpec::Native(NativeTrait::SameOperandsAndResultType))) {
        specs.extend(inference_anchor(op).map(TraitSpec::ResultsLikeOperand));
    }
    specs
}

fn condition(op: Record<'_>, record: Record<'_>) -> TraitSpec {
    let text = record.record("predicate").map(Record::condition).unwrap_or_default();
    let predicate = Scope::new(Some(op.records()), Some(op)).compile_predicate(&text.replace("$_self", "$_op"));
    TraitSpec::Condition { summary: record.text("summary"), predicate }
}

fn native(record: Record<'_>) -> Option<TraitSpec> {
    if record.is_a("InterfaceTrait") {
        let interface = declared_interface(record);
        let (name, with_regions) = (interface.text("cppInterfaceName"), interface.bit("verifyWithRegions"));
        return interface.str("verify").map(|_| TraitSpec::Interface { name, with_regions });
    }
    let text = record.str("trait").filter(|_| record.is_a("NativeTrait"))?;
    let (path, parameters) = text.strip_suffix(">::Impl").and_then(|text| text.split_once('<')).unwrap_or((text, ""));
    let name = path.rsplit(':').next()?;
    if name == "HasParent" {
        let classes = parameters.split(',').map(|class| intern(class.trim().trim_start_matches(':')));
        return Some(TraitSpec::HasParent(classes.collect()));
    }
    if MARKERS.split(' ').any(|marker| marker == name) {
        return None;
    }
    let foreign = || TraitSpec::Foreign { name: intern(name), parameters: intern(parameters) };
    Some(NativeTrait::from_name(name).map_or_else(foreign, TraitSpec::Native))
}

/// `DeclareOpInterfaceMethods` copies an interface's name, but not its verifier.
fn declared_interface(record: Record<'_>) -> Record<'_> {
    const COPY: &str = "DeclareInterfaceMethods";
    let is_original = |other: &Record<'_>| {
        ["cppInterfaceName", "cppNamespace"].iter().all(|field| other.str(field) == record.str(field))
            && !other.is_a(COPY)
    };
    record.is_a(COPY).then(|| record.records().instances("OpInterface").find(is_original)).flatten().unwrap_or(record)
}

/// TableGen gives an op whose operands and results are of one type an inference from its first plain operand.
fn inference_anchor(op: Record<'_>) -> Option<u16> {
    let is_single = |constraint: Record| !constraint.is_a("Variadic") && !constraint.is_a("Optional");
    op.records().get("InferTypeOpInterface")?;
    parts(op, "results").all(|(_, constraint)| is_single(constraint)).then_some(())?;
    let operands = parts(op, "arguments").filter(|(_, constraint)| constraint.is_a("TypeConstraint"));
    operands.zip(0..).find(|((_, constraint), _)| is_single(*constraint)).map(|(_, index)| index)
}

/// The function from one type to another in a `TypesMatchWith`. Its argument is the first variable.
#[derive(Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Transformer(pub Term);

impl Transformer {
    pub(crate) fn compile(cpp: &str) -> Self {
        Self(Scope::new(None, None).compile_term(cpp))
    }
}
