//! Compiles a surface shader with naga, as wgpu will, and reports a fault by the user's own line.

use naga::common::wgsl::TypeContext;
use naga::valid::{
    CallError, Capabilities, ExpressionError, FunctionError, ValidationFlags, Validator,
};
use naga::{AddressSpace, Module, Span};
use throng_shaders::crowd::Program;

use super::SurfaceShader;
use super::link::{SURFACE_STRUCT, link};
use super::tokens::{Token, declarations, tokens};
use crate::error::SceneError;
use crate::model::error::{sanitize, sanitize_message};

const MAX_SOURCE_BYTES: usize = 64 << 10;
/// WebGPU promises a function 8 KiB for its variables, so neither those nor any type may be larger.
const MAX_TYPE_BYTES: u32 = 8 << 10;
/// The compilers recurse through an expression, so a statement may have only this many tokens
/// between two commas or semicolons.
const MAX_EXPRESSION_TOKENS: usize = 512;
/// naga gives no line for brackets that nest deeper than it can follow, so they are refused sooner.
const MAX_NESTING: usize = 64;
/// naga's debug builds need more stack than a spawned thread has by default.
const STACK_BYTES: usize = 64 << 20;

/// This calls the shader as the renderer does, so that naga checks it for the fragment stage.
const CALLER: &str = "@fragment fn throng_calls_surface() -> @location(0) vec4f {
    let out: Surface = surface(Surface());
    return vec4f(out.color, 1.0);
}\n";
const SIGNATURE: &str = "fn surface(in: Surface) -> Surface";

const DIRECTIVES: [&str; 3] = ["enable", "requires", "diagnostic"];

/// What is wrong, and at which byte of the user's text, if that is known.
struct Fault(Option<usize>, String);

pub(super) fn check(shader: &SurfaceShader) -> Result<(), SceneError> {
    let outcome = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        match thread.spawn_scoped(scope, || find_fault(shader)) {
            Ok(thread) => thread.join().unwrap_or_else(|_| {
                Err(Fault(None, "the WGSL compiler failed on this text".to_owned()))
            }),
            Err(_) => find_fault(shader),
        }
    });
    let Err(Fault(offset, cause)) = outcome else { return Ok(()) };
    let (name, text, cause) = (shader.name(), &shader.0.wgsl, sanitize_message(&cause));
    let Some(before) = offset.and_then(|offset| text.get(..offset)) else {
        return Err(SceneError::Invalid(format!("the shader {name:?}: {cause}")));
    };
    let start = before.rfind('\n').map_or(0, |at| at + 1);
    let (line, column) = (before.matches('\n').count() + 1, before[start..].chars().count() + 1);
    let quoted = sanitize(text[start..].lines().next().unwrap_or_default().trim(), 160);
    Err(SceneError::Invalid(format!(
        "the shader {name:?}, line {line}, column {column}: {cause}\n    {quoted}"
    )))
}

fn find_fault(shader: &SurfaceShader) -> Result<(), Fault> {
    let text = &shader.0.wgsl;
    if text.len() > MAX_SOURCE_BYTES {
        return Err(Fault(None, format!("it is longer than {MAX_SOURCE_BYTES} bytes")));
    }
    let tokens = tokens(text);
    check_expression_lengths(&tokens)?;
    check_nesting(&tokens)?;
    if let Some(first) = tokens.first().filter(|it| DIRECTIVES.contains(&it.text)) {
        return Err(Fault(
            Some(first.offset),
            "a surface shader can have no directives".to_owned(),
        ));
    }
    let declared = declarations(&tokens);
    let entry = declared.iter().find(|(keyword, name)| (*keyword, name.text) == ("fn", "surface"));
    let entry = entry.map(|(_, name)| name.offset);

    // Without the caller, every error in the syntax or the types lies in the user's text.
    let module = compile(SURFACE_STRUCT, text).map_err(|Fault(offset, cause)| {
        Fault(index_named_in(&cause, &tokens).or(offset).or(entry), cause)
    })?;
    check_declarations(&module, &declared)
        .map_err(|it| Fault(it.0.or_else(|| largest_array(&tokens)), it.1))?;
    let is_surface =
        |ty: naga::Handle<naga::Type>| module.types[ty].name.as_deref() == Some("Surface");
    let fits = module.functions.iter().any(|(_, function)| {
        function.name.as_deref() == Some("surface")
            && matches!(&function.arguments[..], [only] if is_surface(only.ty))
            && function.result.as_ref().is_some_and(|result| is_surface(result.ty))
    });
    if !fits {
        return Err(Fault(entry, format!("it must define `{SIGNATURE}`")));
    }
    compile(&format!("{SURFACE_STRUCT}{CALLER}"), text)
        .map_err(|it| Fault(it.0.or(entry), it.1))?;

    let linked = Program::Figure.source(&["SURFACE_SHADER"]) + &link(Some(shader), &[]);
    compile(&linked, "").map(drop).map_err(|Fault(_, cause)| Fault(entry, cause))
}

/// Parses and validates `text` after `prelude`, with only what every GPU can do.
fn compile(prelude: &str, text: &str) -> Result<Module, Fault> {
    let source = format!("{prelude}{text}");
    let in_text = |span: Span| span.to_range()?.start.checked_sub(prelude.len());
    let module = naga::front::wgsl::parse_str(&source).map_err(|error| {
        let offset = error.labels().find_map(|(span, _)| in_text(span));
        Fault(offset, without_handles(error.message()))
    })?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::empty());
    validator.validate(&module).map_err(|error| {
        // The spans run from the function inwards, and so do the causes.
        let offset = error.spans().filter_map(|(span, _)| in_text(*span)).last();
        let first: &(dyn std::error::Error + 'static) = error.as_inner();
        let cause = std::iter::successors(Some(first), |error| error.source()).last();
        Fault(offset, explain(cause.unwrap_or(first), &module))
    })?;
    Ok(module)
}

/// Words a fault for the user. naga's own messages name its internal handles, as in `[4]`.
fn explain(cause: &(dyn std::error::Error + 'static), module: &Module) -> String {
    let name = |inner: &naga::TypeInner| {
        let mut name = String::new();
        _ = module.to_ctx().write_type_inner(inner, &mut name);
        name
    };
    match cause.downcast_ref() {
        Some(ExpressionError::InvalidBinaryOperandTypes { op, lhs_type, rhs_type, .. }) => {
            let [left, right] = [lhs_type, rhs_type].map(name);
            return format!("the operation {op:?} cannot take a `{left}` and a `{right}`");
        }
        Some(ExpressionError::InvalidUnaryOperandType(op, _)) => {
            return format!("the operation {op:?} cannot take a value of this type");
        }
        Some(ExpressionError::InvalidIndexType(_)) => {
            return "an index must be an integer".to_owned();
        }
        Some(ExpressionError::IndexOutOfBounds(_, index)) => {
            return format!("the index {index} is out of bounds");
        }
        Some(ExpressionError::SelectConditionNotABool { actual }) => {
            return format!("the condition of `select` must be a `bool`, not a `{}`", name(actual));
        }
        _ => {}
    }
    if let Some(CallError::ArgumentType { index, required, .. }) = cause.downcast_ref() {
        let required = module.to_ctx().type_to_string(*required);
        return format!("argument {} of this call must be a `{required}`", index + 1);
    }
    match cause.downcast_ref() {
        Some(FunctionError::InvalidStoreTypes { .. }) => {
            "the value's type is not that of what it is assigned to".to_owned()
        }
        Some(FunctionError::InvalidReturnType { .. }) => {
            "the function must return a value of its declared type on every path".to_owned()
        }
        _ => without_handles(&cause.to_string()),
    }
}

/// Rewords each of naga's handles in a message, with any word "expression" before it.
fn without_handles(message: &str) -> String {
    let mut words = Vec::new();
    for word in message.split(' ') {
        let index = word.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let is_handle = index.is_some_and(|index| index.parse::<u32>().is_ok());
        words.pop_if(|last| is_handle && *last == "expression");
        match words.last() {
            Some(&("condition" | "value" | "argument" | "index")) if is_handle => {}
            _ => words.push(if is_handle { "a value" } else { word }),
        }
    }
    words.join(" ")
}

/// Finds the constant index that a message says is out of bounds, for which naga gives no place.
fn index_named_in(message: &str, tokens: &[Token<'_>]) -> Option<usize> {
    let (index, _) = message.strip_prefix("Index ")?.split_once(" is out of bounds")?;
    let found = tokens.array_windows().find(|it| it.map(|token| token.text) == ["[", index, "]"]);
    found.map(|[_, index, _]| index.offset)
}

/// Finds the `array` with the largest length that is written as a number. An array has no name by
/// which a fault in its size could be found.
fn largest_array(tokens: &[Token<'_>]) -> Option<usize> {
    let arrays = tokens.iter().enumerate().filter(|(_, token)| token.text == "array");
    let length = |at: usize| {
        let rest =
            tokens[at..].iter().take_while(|token| !matches!(token.text, ";" | "(" | "=" | "{"));
        rest.filter_map(|token| token.text.trim_end_matches(['u', 'i']).parse::<u64>().ok()).max()
    };
    let is_typed = |at: usize| tokens.get(at + 1).is_some_and(|next| next.text == "<");
    arrays
        .max_by_key(|&(at, _)| length(at).unwrap_or_else(|| is_typed(at).into()))
        .map(|(_, token)| token.offset)
}

fn check_expression_lengths(tokens: &[Token<'_>]) -> Result<(), Fault> {
    let mut runs = tokens.split(|token| matches!(token.text, ";" | "," | "{" | "}"));
    match runs.find(|run| run.len() > MAX_EXPRESSION_TOKENS) {
        Some(run) => Err(Fault(
            Some(run[0].offset),
            "the expression is too long; split it into several statements".to_owned(),
        )),
        None => Ok(()),
    }
}

fn check_nesting(tokens: &[Token<'_>]) -> Result<(), Fault> {
    let mut depth = 0usize;
    let too_deep = tokens.iter().find(|token| {
        depth = match token.text {
            "(" | "[" => depth + 1,
            ")" | "]" => depth.saturating_sub(1),
            _ => depth,
        };
        depth > MAX_NESTING
    });
    too_deep.map_or(Ok(()), |token| {
        Err(Fault(Some(token.offset), "the brackets nest too deeply".to_owned()))
    })
}

/// Refuses what is valid in a module of its own but cannot be a part of the renderer's.
fn check_declarations(module: &Module, declared: &[(&str, Token<'_>)]) -> Result<(), Fault> {
    let refuse = |name: Option<&str>, cause: &str| {
        let found = declared.iter().find(|(_, token)| Some(token.text) == name);
        Err(Fault(found.map(|(_, token)| token.offset), cause.to_owned()))
    };
    if let Some(entry) = module.entry_points.first() {
        return refuse(Some(&entry.name), "a surface shader cannot have an entry point");
    }
    if let Some((_, constant)) = module.overrides.iter().next() {
        return refuse(constant.name.as_deref(), "use `const` in place of `override`");
    }
    let mut variables = module.global_variables.iter().map(|(_, variable)| variable);
    if let Some(variable) = variables.find(|it| it.space != AddressSpace::Private) {
        let cause = "a surface shader can have no bindings; pass numbers in the figure's `values`";
        return refuse(variable.name.as_deref(), cause);
    }
    let size =
        |variable: &naga::LocalVariable| module.types[variable.ty].inner.size(module.to_ctx());
    let is_crowded = |function: &&naga::Function| {
        let sizes = function.local_variables.iter().map(|(_, it)| u64::from(size(it)));
        sizes.sum::<u64>() > MAX_TYPE_BYTES.into()
    };
    if let Some(function) = module.functions.iter().map(|(_, it)| it).find(is_crowded) {
        let cause = format!("this function's variables take more than {MAX_TYPE_BYTES} bytes");
        return refuse(function.name.as_deref(), &cause);
    }
    let is_large = |ty: &naga::Type| ty.inner.size(module.to_ctx()) > MAX_TYPE_BYTES;
    let large = module.types.iter().map(|(_, ty)| ty).filter(|ty| is_large(ty));
    if let Some(ty) = large.max_by_key(|ty| ty.name.is_some()) {
        let cause = format!("an array or a struct takes more than {MAX_TYPE_BYTES} bytes");
        return refuse(ty.name.as_deref(), &cause);
    }
    Ok(())
}
