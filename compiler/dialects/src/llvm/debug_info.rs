//! Debug information: DWARF's names, and the kinds of node.

use std::sync::LazyLock;

use rilm_ir::check::Function;
use rilm_ir::{Attr, Result};
use rilm_syntax::format::{ParamDirective, ParamSlots, ParamValues};
use rilm_syntax::{AttrPrinter, Delimiter, Hooks, Parser, Print, TokenKind};

const TAG: &str = "DW_TAG_";
const ENCODING: &str = "DW_ATE_";
const OPERATION: &str = "DW_OP_";

/// The operations that exist only in LLVM's metadata, numbered from [`FIRST_EXTENSION`].
const EXTENSIONS: [&str; 8] = [
    "fragment",
    "convert",
    "tag_offset",
    "entry_value",
    "implicit_pointer",
    "arg",
    "extract_bits_sext",
    "extract_bits_zext",
];
const FIRST_EXTENSION: i64 = 0x1000;
const CONVERT: i64 = FIRST_EXTENSION + 1;

/// Each constant, such as `DW_TAG_member`, with its number.
static CONSTANTS: LazyLock<Vec<(String, i64)>> = LazyLock::new(|| {
    const TABLE: &str = include_str!(concat!(env!("RILM_BUILT_WITH_LLVM"), "/include/llvm/BinaryFormat/Dwarf.def"));
    let entry = |text: &str| {
        let (family, arguments) = text.split_once("(0x")?;
        let mut arguments = arguments.split([',', ')']);
        let number = i64::from_str_radix(arguments.next()?, 16).ok()?;
        let is_used = ["TAG", "ATE", "OP", "LANG", "CC"].contains(&family);
        arguments.next().filter(|_| is_used).map(|name| (format!("DW_{family}_{}", name.trim()), number))
    };
    let extensions = EXTENSIONS.iter().map(|name| format!("DW_OP_LLVM_{name}")).zip(FIRST_EXTENSION..);
    TABLE.split("\nHANDLE_DW_").filter_map(entry).chain(extensions).collect()
});

const TYPES: &[&str] =
    &["di_null_type", "di_basic_type", "di_composite_type", "di_derived_type", "di_string_type", "di_subroutine_type"];
const VARIABLES: &[&str] = &["di_global_variable", "di_local_variable"];
const LOCAL_SCOPES: &[&str] = &["di_lexical_block", "di_lexical_block_file", "di_subprogram"];
const OUTER_SCOPES: &[&str] = &[
    "di_common_block",
    "di_compile_unit",
    "di_composite_type",
    "di_derived_type",
    "di_file",
    "di_module",
    "di_namespace",
];
const OTHER_NODES: &[&str] = &["di_annotation", "di_generic_subrange", "di_imported_entity", "di_label", "di_subrange"];

pub(super) fn register(hooks: &mut Hooks) {
    macro_rules! constant {
        ($record:literal, $family:expr, $what:literal) => {
            let directive = ParamDirective::new(
                |p, slots| parse_constant(p, $family, $what).map(|number| slots.set(0, Attr::i64(number))),
                |p, values| p.str(name_of($family, values.get(0).and_then(Attr::as_int))),
            );
            hooks.param_directive($record, directive);
        };
    }
    constant!("LLVM_DICallingConventionParameter", "DW_CC_", "calling convention");
    constant!("LLVM_DIEncodingParameter", ENCODING, "encoding");
    constant!("LLVM_DILanguageParameter", "DW_LANG_", "language");
    constant!("LLVM_DITagParameter", TAG, "tag");
    constant!("LLVM_DIOperationEncodingParameter", OPERATION, "operation encoding");
    hooks.param_directive("ExpressionArg", ParamDirective::new(parse_arguments, print_arguments));
    hooks.checks.functions.extend([
        ("DITypeAttr", Function::AttrTest(|attr| is_among(attr, &[TYPES]))),
        ("DIVariableAttr", Function::AttrTest(|attr| is_among(attr, &[VARIABLES]))),
        ("DILocalScopeAttr", Function::AttrTest(|attr| is_among(attr, &[LOCAL_SCOPES]))),
        ("DIScopeAttr", Function::AttrTest(|attr| is_among(attr, &[LOCAL_SCOPES, OUTER_SCOPES]))),
        (
            "DINodeAttr",
            Function::AttrTest(|attr| is_among(attr, &[TYPES, VARIABLES, LOCAL_SCOPES, OUTER_SCOPES, OTHER_NODES])),
        ),
    ]);
}

fn is_among(attr: &Attr, kinds: &[&[&str]]) -> bool {
    let mnemonic = attr.instance().and_then(|it| it.def.name.strip_prefix("llvm."));
    mnemonic.is_some_and(|mnemonic| kinds.iter().any(|kind| kind.contains(&mnemonic)))
}

fn constants(family: &str) -> impl Iterator<Item = (&'static str, i64)> {
    CONSTANTS.iter().filter(move |(name, _)| name.starts_with(family)).map(|(name, number)| (name.as_str(), *number))
}

fn number_of(family: &str, wanted: &str) -> Option<i64> {
    constants(family).find(|&(name, _)| name == wanted).map(|(_, number)| number)
}

fn name_of(family: &str, wanted: Option<i64>) -> &'static str {
    constants(family).find(|&(_, number)| Some(number) == wanted).map_or("", |(name, _)| name)
}

fn parse_constant(p: &mut Parser<'_>, family: &str, what: &str) -> Result<i64> {
    let (span, word) = (p.span(), p.keyword()?);
    number_of(family, word).ok_or_else(|| {
        let near = rilm_ir::nearest(word, constants(family).map(|(name, _)| name));
        p.error_at(span, format!("invalid debug info debug info {what} name: {word}")).suggesting(span, near)
    })
}

/// The arguments of an operation: numbers, but for the encoding that a conversion names.
fn parse_arguments(p: &mut Parser<'_>, slots: &mut ParamSlots<'_>) -> Result {
    let (converts, mut arguments) = (slots.get(0).and_then(Attr::as_int) == Some(CONVERT), Vec::new());
    p.each_in_list(Delimiter::None, "", |p| {
        let number = if converts && !arguments.is_empty() && p.at(TokenKind::Word) {
            let word = p.keyword()?;
            number_of(ENCODING, word)
                .ok_or_else(|| p.error(format!("encountered unknown attribute encoding \"{word}\"")))?
        } else {
            p.integer::<i128>().map_err(|error| p.followed_by(error, p.error("expected integer operand")))? as i64
        };
        arguments.push(Attr::i64(number));
        Ok(())
    })?;
    slots.set(1, Attr::array(arguments));
    Ok(())
}

fn print_arguments(p: &mut AttrPrinter, values: ParamValues<'_>) {
    let converts = values.get(0).and_then(Attr::as_int) == Some(CONVERT);
    let arguments = values.get(1).and_then(Attr::as_array).unwrap_or_default();
    p.list(arguments.iter().map(Attr::as_int).enumerate(), |p, (index, number)| match name_of(ENCODING, number) {
        name if converts && index > 0 && !name.is_empty() => p.str(name),
        _ => p.int(number.unwrap_or_default() as u64),
    });
}
