//! From C++ expressions to predicates and terms.

use super::class::{self, Class, unqualified};
use super::cpp::{self, Expr, Name};
use super::{Accessor, Arithmetic, Comparison, Predicate, Term, VARIABLES, members};
use crate::records::{Record, Records, intern};

/// Inline methods of an op may call each other, or themselves.
const MAX_INLINING: usize = 8;

/// What the names in an expression mean.
pub(crate) struct Scope<'a> {
    records: Option<&'a Records>,
    op: Option<Record<'a>>,
    /// Local variables and the arguments of lambdas, innermost last. Each use is a copy of the term.
    locals: Vec<(String, Term)>,
    variables: usize,
    inlining: usize,
}

impl<'a> Scope<'a> {
    pub(crate) fn new(records: Option<&'a Records>, op: Option<Record<'a>>) -> Self {
        Self { records, op, locals: Vec::new(), variables: 1, inlining: 0 }
    }

    pub(crate) fn compile_predicate(&mut self, text: &str) -> Predicate {
        cpp::expression(text).map_or(Predicate::UNKNOWN, |expr| self.predicate(&expr))
    }

    pub(crate) fn compile_term(&mut self, text: &str) -> Term {
        cpp::expression(text).map_or(Term::Unknown, |expr| self.term(&expr))
    }

    fn predicate(&mut self, expr: &Expr) -> Predicate {
        self.test(expr).unwrap_or_else(|| match self.term(expr) {
            Term::Int(value) => Predicate::Constant(value != 0),
            Term::Select(condition, values) if *values == [Term::Int(1), Term::Int(0)] => *condition,
            term => Predicate::Holds(term),
        })
    }

    /// The forms that are conditions by their syntax.
    fn test(&mut self, expr: &Expr) -> Option<Predicate> {
        match expr {
            Expr::Unary('!', inner) => Some(!self.predicate(inner)),
            Expr::Binary("&&", left, right) => Some(join(true, [self.predicate(left), self.predicate(right)])),
            Expr::Binary("||", left, right) => Some(join(false, [self.predicate(left), self.predicate(right)])),
            Expr::Binary(operator, left, right) => {
                let (comparison, wanted) = match *operator {
                    "==" => (Comparison::Equal, true),
                    "!=" => (Comparison::Equal, false),
                    "<" => (Comparison::Less, true),
                    ">=" => (Comparison::Less, false),
                    ">" => (Comparison::Greater, true),
                    "<=" => (Comparison::Greater, false),
                    _ => return None,
                };
                let predicate = self.comparison(comparison, left, right);
                Some(if wanted { predicate } else { !predicate })
            }
            Expr::Call(callee, arguments) => self.call_test(callee, arguments),
            _ => None,
        }
    }

    fn comparison(&mut self, comparison: Comparison, left: &Expr, right: &Expr) -> Predicate {
        match (self.term(left), self.term(right)) {
            (Term::Function("adjacent_find", range), Term::Function("end", list))
                if comparison == Comparison::Equal && range.len() == 2 && list.len() == 1 =>
            {
                !Predicate::Repeats(list[0].clone())
            }
            (left, right) => Predicate::Compare(comparison, left, right),
        }
    }

    fn call_test(&mut self, callee: &Expr, arguments: &[Expr]) -> Option<Predicate> {
        match (callee, arguments) {
            // `std::equal_to<>()(a, b)`
            (Expr::Call(functor, none), _) if none.is_empty() => self.call_test(functor, arguments),
            (Expr::Name(name), _) => match (unqualified(name.path), arguments) {
                ("isa" | "isa_and_nonnull" | "isa_and_present", [subject]) => Some(self.is(subject, &name.templates)),
                ("all_of", [list, body]) => self.each(list, body, true),
                ("none_of", [list, body]) => self.each(list, body, false),
                ("any_of", [list, body]) => self.each(list, body, false).map(|none| !none),
                (function, _) => members::function_test(function, &self.arguments(arguments)),
            },
            (Expr::Member(subject, name), _) => match name.path {
                "isa" => Some(self.is(subject, &name.templates)),
                "hasTrait" | "hasPromiseOrImplementsInterface" => {
                    let path = name.templates.first()?;
                    let class = class::builtin(path).unwrap_or(Class::Interface(intern(path.trim_start_matches(':'))));
                    Some(Predicate::Is(self.term(subject), class))
                }
                method if ["is", "has", "all", "e", "s"].iter().any(|start| method.starts_with(start)) => {
                    members::test(&self.term(subject), method, &self.arguments(arguments))
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn is(&mut self, subject: &Expr, classes: &[&str]) -> Predicate {
        let subject = self.term(subject);
        join(false, classes.iter().map(|path| self.is_of_class(subject.clone(), path)))
    }

    fn is_of_class(&mut self, subject: Term, path: &str) -> Predicate {
        if let Some(class) = class::builtin(path).or_else(|| class::declared(self.records?, path)) {
            return Predicate::Is(subject, class);
        }
        match self.records.and_then(|records| class::enum_attr_condition(records, path)) {
            Some(condition) if !condition.contains(path) => {
                self.with_locals([("_self", subject)], |scope| scope.compile_predicate(&condition))
            }
            _ => Predicate::Is(subject, Class::Foreign(intern(path.trim_start_matches(':')))),
        }
    }

    /// That the function gives `wanted` for each item.
    fn each(&mut self, list: &Expr, function: &Expr, wanted: bool) -> Option<Predicate> {
        let variable = (self.variables < VARIABLES).then_some(self.variables as u8)?;
        let list = self.term(list);
        self.variables += 1;
        let body = match function {
            Expr::Lambda(parameters, body) => {
                let locals = parameters.iter().map(|name| (*name, Term::Variable(variable)));
                self.with_locals(locals, |scope| scope.predicate(body))
            }
            Expr::Name(Name { path, templates }) if unqualified(path) == "IsaPred" => {
                join(false, templates.iter().map(|path| self.is_of_class(Term::Variable(variable), path)))
            }
            _ => Predicate::UNKNOWN,
        };
        self.variables -= 1;
        Some(Predicate::Each { list, variable, body: Box::new(if wanted { body } else { !body }) })
    }

    fn with_locals<'n, T>(
        &mut self,
        locals: impl IntoIterator<Item = (&'n str, Term)>,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.locals.len();
        self.locals.extend(locals.into_iter().map(|(name, term)| (name.to_owned(), term)));
        let lowered = lower(self);
        self.locals.truncate(outer);
        lowered
    }

    fn local(&self, name: &str) -> Option<Term> {
        self.locals.iter().rev().find(|(other, _)| other == name).map(|(_, term)| term.clone())
    }

    /// Leaves out the `MLIRContext`, which types need in C++ only.
    fn arguments(&mut self, arguments: &[Expr]) -> Vec<Term> {
        let terms = arguments.iter().map(|argument| self.term(argument));
        terms.filter(|term| !matches!(term, Term::Method("getContext", _) | Term::Function("getContext", _))).collect()
    }

    fn term(&mut self, expr: &Expr) -> Term {
        if let Some(condition) = self.test(expr) {
            return Term::Select(condition.into(), [Term::Int(1), Term::Int(0)].into());
        }
        match expr {
            Expr::Int(value) => Term::Int(*value),
            Expr::Text(text) => Term::Text(intern(text)),
            Expr::Placeholder(name) => self.local(name).unwrap_or_else(|| self.placeholder(name)),
            Expr::Name(name) => self.local(name.path).unwrap_or_else(|| self.constant(name.path)),
            Expr::Member(properties, name) => match self.term(properties) {
                Term::Function("getProperties", _) => Term::Attr(intern(name.path)),
                _ => Term::Unknown,
            },
            Expr::Call(callee, arguments) => self.call(callee, arguments),
            Expr::Index(list, position) => self.term(list).item(self.term(position)),
            Expr::List(items) => Term::List(self.arguments(items)),
            Expr::Unary('-', inner) => match self.term(inner) {
                Term::Int(value) => Term::Int(-value),
                term => Term::Int(0).arithmetic(Arithmetic::Subtract, term),
            },
            Expr::Unary('~', inner) => Term::Int(-1).arithmetic(Arithmetic::Subtract, self.term(inner)),
            Expr::Unary(_, pointer) => self.term(pointer),
            Expr::Binary(operator, left, right) => {
                let operator = match *operator {
                    "+" => Arithmetic::Add,
                    "-" => Arithmetic::Subtract,
                    "*" => Arithmetic::Multiply,
                    "/" => Arithmetic::Divide,
                    "%" => Arithmetic::Remainder,
                    "&" => Arithmetic::And,
                    _ => Arithmetic::Or,
                };
                self.term(left).arithmetic(operator, self.term(right))
            }
            Expr::Conditional(parts) => {
                Term::Select(self.predicate(&parts[0]).into(), [self.term(&parts[1]), self.term(&parts[2])].into())
            }
            Expr::Let(name, value, rest) => {
                let value = self.term(value);
                self.with_locals([(*name, value)], |scope| scope.term(rest))
            }
            Expr::Lambda(..) => Term::Unknown,
        }
    }

    fn placeholder(&self, name: &str) -> Term {
        match name {
            "_self" => Term::Variable(0),
            "_op" => Term::Op,
            "_ctxt" => Term::Function("getContext", Vec::new()),
            _ => self.part(|other| other == name).unwrap_or(Term::Unknown),
        }
    }

    fn constant(&self, path: &str) -> Term {
        match unqualified(path) {
            "true" => Term::Int(1),
            "false" => Term::Int(0),
            "nullptr" | "nullopt" => Term::Null,
            "this" => Term::Op,
            "ShapedType::kDynamic" => Term::Int(members::DYNAMIC),
            _ => self.records.and_then(|records| class::enum_case(records, path)).map_or(Term::Unknown, Term::Int),
        }
    }

    /// The op's operand, result or attribute whose name passes the test.
    fn part(&self, is_named: impl Fn(&str) -> bool) -> Option<Term> {
        let op = self.op?;
        let mut operands = 0;
        for (name, constraint) in parts(op, "arguments") {
            let is_operand = constraint.is_a("TypeConstraint");
            if is_named(name) {
                let group = if is_list(constraint) { Term::Operands } else { Term::Operand };
                return Some(if is_operand { group(operands) } else { Term::Attr(name) });
            }
            operands += u16::from(is_operand);
        }
        let ((_, constraint), index) = parts(op, "results").zip(0..).find(|((name, _), _)| is_named(name))?;
        Some(if is_list(constraint) { Term::Results(index) } else { Term::Result(index) })
    }

    /// A method of the op: the getter of one of its parts, or one that its definition spells out.
    fn op_method(&mut self, method: &str) -> Option<Term> {
        let getter = |part: &str| {
            let wanted = method.strip_prefix("get")?;
            let is_named = |name: &str| format!("{}{part}", name.replace('_', "")).eq_ignore_ascii_case(wanted);
            self.part(is_named)
        };
        match getter("") {
            Some(attr @ Term::Attr(_)) => return Some(attr.get(Accessor::Value)),
            Some(value) => return Some(value),
            None => {}
        }
        if let Some(attr) = getter("Attr") {
            return Some(attr);
        }
        let body = cpp::method_body(self.op?.str("extraClassDeclaration")?, method)?;
        self.inlining += 1;
        let term = (self.inlining < MAX_INLINING).then(|| self.term(&body));
        self.inlining -= 1;
        term
    }

    fn call(&mut self, callee: &Expr, written: &[Expr]) -> Term {
        let mut arguments = self.arguments(written);
        let (receiver, name) = match callee {
            Expr::Lambda(parameters, body) => {
                return self.with_locals(parameters.iter().copied().zip(arguments), |scope| scope.term(body));
            }
            Expr::Member(builder, name) if **builder == Expr::Placeholder("_builder") => {
                return members::built(name.path, arguments).unwrap_or(Term::Unknown);
            }
            Expr::Member(receiver, name) => (Some(self.term(receiver)), name),
            Expr::Name(name) => (None, name),
            _ => return Term::Unknown,
        };
        let function = unqualified(name.path);
        if matches!(function, "cast" | "dyn_cast" | "dyn_cast_or_null" | "dyn_cast_if_present") {
            let (Some(subject), [path]) = (receiver.or_else(|| arguments.pop()), name.templates.as_slice()) else {
                return Term::Unknown;
            };
            if function == "cast" {
                return subject;
            }
            return Term::Select(self.is_of_class(subject.clone(), path).into(), [subject, Term::Null].into());
        }
        if matches!(receiver, None | Some(Term::Op))
            && written.is_empty()
            && let Some(term) = self.op_method(function)
        {
            return term;
        }
        match receiver {
            Some(receiver) => members::method(receiver, function, arguments),
            None if matches!(function, "getOperation" | "getOperand" | "getNumOperands" | "getOperands") => {
                members::method(Term::Op, function, arguments)
            }
            None => members::function(name.path, arguments),
        }
    }
}

/// The names and constraints in one of an op's lists.
pub(crate) fn parts<'a>(op: Record<'a>, list: &str) -> impl Iterator<Item = (&'static str, Record<'a>)> + use<'a> {
    op.dag(list).filter_map(|part| {
        let record = part.record?;
        Some((part.name, if record.is_a("OpVariable") { record.record("constraint")? } else { record }))
    })
}

fn is_list(constraint: Record) -> bool {
    constraint.is_a("Variadic")
}

/// A conjunction if `all`, or else a disjunction, flattened.
fn join(all: bool, parts: impl IntoIterator<Item = Predicate>) -> Predicate {
    let mut joined = Vec::new();
    for part in parts {
        match part {
            Predicate::Constant(value) if value == all => {}
            Predicate::Constant(_) => return part,
            Predicate::All(inner) if all => joined.extend(inner),
            Predicate::Any(inner) if !all => joined.extend(inner),
            _ => joined.push(part),
        }
    }
    match joined.len() {
        0 => Predicate::Constant(all),
        1 => joined.remove(0),
        _ if all => Predicate::All(joined),
        _ => Predicate::Any(joined),
    }
}
