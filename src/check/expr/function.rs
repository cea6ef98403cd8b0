//! Lowers calls, of `let` definitions and of the built-in functions.

use crate::check::checker::{Checker, all};
use crate::check::declared::Meaning;
use crate::check::expand::wrong_count;
use crate::check::findings::{Lowered, Reported};
use crate::check::mismatch::Wanted;
use crate::check::place::Reading;
use crate::check::term::{ANY_PIECE, Term};
use crate::check::{code, node};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{Binary, Distance, Expr, ExprKind, List, ListKind, LocalId};
use crate::rules::{Scalar, Topology, Unary};
use crate::syntax::tree::{self, Argument, Name};

#[derive(Clone, Copy)]
enum Function {
    /// From a type to the same type.
    Unary(Unary, Scalar),
    /// The lesser or the greater of two numbers.
    Extreme(Binary),
    Manhattan,
    Cell,
    Glyph,
    Value,
    Old,
    Blocked,
    Distance,
}

/// Each function, with the names that a help gives to its arguments.
const FUNCTIONS: [(&str, Function, &[&str]); 14] = [
    ("abs", Function::Unary(Unary::Abs, Scalar::Int), &["number"]),
    ("sign", Function::Unary(Unary::Sign, Scalar::Int), &["number"]),
    ("lower", Function::Unary(Unary::Lower, Scalar::Glyph), &["character"]),
    ("upper", Function::Unary(Unary::Upper, Scalar::Glyph), &["character"]),
    ("clockwise", Function::Unary(Unary::Clockwise, Scalar::Direction), &["direction"]),
    ("min", Function::Extreme(Binary::Min), &["a", "b"]),
    ("max", Function::Extreme(Binary::Max), &["a", "b"]),
    ("manhattan", Function::Manhattan, &["from", "to"]),
    ("cell", Function::Cell, &["row", "col"]),
    ("glyph", Function::Glyph, &["cell"]),
    ("value", Function::Value, &["cell"]),
    ("old", Function::Old, &["expression"]),
    ("blocked", Function::Blocked, &["piece", "direction"]),
    ("distance", Function::Distance, &["from", "to"]),
];

fn find(name: &str, topology: Topology) -> Option<(Function, &'static [&'static str])> {
    match FUNCTIONS.into_iter().find(|entry| entry.0 == name)? {
        (_, Function::Cell, _) if topology.floors => {
            Some((Function::Cell, &["floor", "row", "col"]))
        }
        (_, function, parameters) => Some((function, parameters)),
    }
}

pub fn parameters(name: &str, topology: Topology) -> Option<&'static [&'static str]> {
    find(name, topology).map(|(_, parameters)| parameters)
}

impl<'a> Checker<'a> {
    /// Only a `let` can be called, so a tile or local named `cell` does not hide the function.
    pub(super) fn call(&mut self, name: &Name, given: &'a [Argument], span: Span) -> Lowered<Term> {
        let builtin = find(&name.text, self.declared.topology);
        let meaning = self.declared.meaning(&name.text);
        if let Some(Meaning::Let(index)) = meaning
            && (builtin.is_none() || !self.declared.lets[index].parameters.is_empty())
        {
            let arguments = self.unlabelled(name, given)?;
            return self.expand_let(index, &arguments, span);
        }
        let Some((function, parameters)) = builtin else {
            for argument in given {
                let _ = self.term(&argument.value);
            }
            return Err(self.unknown_function(name, meaning));
        };
        let (given, through) = match (function, given) {
            (Function::Distance, [rest @ .., Argument { label: Some(label), value }])
                if label.text == "through" =>
            {
                (rest, Some(value))
            }
            _ => (given, None),
        };
        let arguments = self.unlabelled(name, given)?;
        let terms = all(arguments.iter().map(|argument| self.term(argument)));
        if arguments.len() != parameters.len() {
            let mut error = wrong_count(&name.text, parameters, arguments.len(), span);
            if let Function::Distance = function {
                error = error
                    .help("write `distance(from, to)` or `distance(from, to, through: floor)`");
            }
            return Err(if self.declared.may_have_declared(&name.text) {
                Reported
            } else {
                self.error(error)
            });
        }
        let through = through.map(|through| self.through(through)).transpose();
        self.apply(function, terms?, through?, span)
    }

    fn unlabelled(&mut self, name: &Name, given: &'a [Argument]) -> Lowered<Vec<&'a tree::Expr>> {
        let Some(label) = given.iter().find_map(|argument| argument.label.as_ref()) else {
            return Ok(given.iter().map(|argument| &argument.value).collect());
        };
        let message = format!("`{}` takes no `{}:` here", name.text, label.text);
        let error = Diagnostic::error(code::WRONG_ARGUMENTS, message)
            .label(label.span, "unexpected label")
            .help(
                "give arguments in order, without labels; only `distance` ends in one, `through:`",
            );
        Err(self.error(error.did_you_mean(&label.text, ["through"])))
    }

    #[inline(never)]
    fn apply(
        &mut self,
        function: Function,
        mut terms: Vec<Term>,
        through: Option<List>,
        span: Span,
    ) -> Lowered<Term> {
        match function {
            Function::Unary(operator, scalar) => {
                let [operand] = self.values(terms, [scalar])?;
                Ok(Term::of(node::unary(operator, operand, span), scalar))
            }
            Function::Extreme(operator) => {
                let [left, right] = [(); 2].map(|()| terms.remove(0));
                Ok(Term::of(self.extreme(operator, left, right, span)?, Scalar::Int))
            }
            Function::Manhattan => {
                let [from, to] = self.values(terms, [Scalar::Cell; 2])?;
                Ok(Term::of(node::binary(Binary::Manhattan, from, to, span), Scalar::Int))
            }
            Function::Cell => {
                if !self.declared.topology.floors {
                    terms.insert(0, Term::of(node::constant(0, span), Scalar::Int));
                }
                let coordinates = Box::new(self.values(terms, [Scalar::Int; 3])?);
                Ok(Term::single(ExprKind::Cell(coordinates), Scalar::Cell, span))
            }
            Function::Glyph => Ok(Term::of(self.glyph(terms.remove(0), span)?, self.glyph_type())),
            Function::Value => {
                let glyph = self.glyph(terms.remove(0), span)?;
                let is_number = self.declared.numeric_map();
                let value = if is_number { glyph } else { node::unary(Unary::Digit, glyph, span) };
                Ok(Term::of(value, Scalar::Int))
            }
            Function::Old => {
                self.may_read(Reading::Past, span)?;
                self.usage.looks_back = true;
                Ok(terms.remove(0).at(span).old())
            }
            Function::Blocked => {
                self.may_read(Reading::Blocking, span)?;
                let [piece, direction] =
                    self.values(terms, [ANY_PIECE, Scalar::Direction])?.map(Box::new);
                Ok(Term::single(ExprKind::Blocked { piece, direction }, Scalar::Bool, span))
            }
            Function::Distance => {
                let [from, to] = [(); 2].map(|()| self.as_set(terms.remove(0), Scalar::Cell));
                let open = ListKind::Tiles(self.declared.open_tiles());
                let through = through.unwrap_or(List { kind: open, element: Scalar::Cell, span });
                let distance = Box::new(Distance { from: from?, to: to?, through });
                Ok(Term::single(ExprKind::Distance(distance), Scalar::Int, span))
            }
        }
    }

    fn values<const N: usize>(
        &mut self,
        terms: Vec<Term>,
        types: [Scalar; N],
    ) -> Lowered<[Expr; N]> {
        let values = all(terms.into_iter().zip(types).map(|(term, ty)| self.as_value(term, ty)))?;
        Ok(values.try_into().expect("the arguments were counted"))
    }

    fn glyph_type(&self) -> Scalar {
        if self.declared.numeric_map() { Scalar::Int } else { Scalar::Glyph }
    }

    fn glyph(&mut self, of: Term, span: Span) -> Lowered<Expr> {
        let (operator, scalar) = match of.scalar() {
            Some(Scalar::Cell) => (Unary::CellGlyph, Scalar::Cell),
            Some(Scalar::Piece(kinds)) => (Unary::PieceGlyph(kinds), ANY_PIECE),
            Some(scalar) if scalar == self.glyph_type() => return self.as_value(of, scalar),
            _ => return Err(self.mismatch(&of, Wanted::Other("a cell, a piece or a glyph"))),
        };
        Ok(node::unary(operator, self.as_value(of, scalar)?, span))
    }

    fn through(&mut self, cells: &'a tree::Expr) -> Lowered<List> {
        self.scoped(|this| {
            this.context.through = Some(LocalId(this.locals));
            this.set(cells, Scalar::Cell)
        })
    }

    fn unknown_function(&mut self, name: &Name, meaning: Option<Meaning>) -> Reported {
        let text = name.text.as_str();
        if meaning == Some(Meaning::Spoiled) || !self.is_surely_unknown(text, name.span) {
            return Reported;
        }
        let error = Diagnostic::error(code::UNKNOWN_NAME, format!("there is no function `{text}`"))
            .label(name.span, "not a function");
        let lets = self.declared.lets.iter().map(|it| it.name.text.as_str());
        let help = match text {
            _ if !self.is_unshadowed(text) => {
                format!(
                    "`{text}` is a value; index an array as `{text}[i]`, or put a space before `(`"
                )
            }
            _ if self.declared.rule_names.contains_key(text) => {
                format!("`{text}` is a rule, which gives no value; a `let` does")
            }
            "len" | "length" | "size" => "the size of a set or array is `count S`".to_owned(),
            "opposite" | "reverse" => "the opposite of a direction is `-d`".to_owned(),
            "counterclockwise" | "anticlockwise" => "write `-clockwise(d)`".to_owned(),
            _ => {
                let error = error
                    .help(format!("define it, as in `let {text}(x) = …`"))
                    .did_you_mean(text, lets.chain(FUNCTIONS.map(|entry| entry.0)));
                return self.findings.error(error);
            }
        };
        self.findings.error(error.help(help))
    }
}
