//! The state of the walk that lowers declarations: frames, scopes and limits.

use std::collections::HashSet;

use super::code;
use super::declaration::Variables;
use super::declared::Declared;
use super::expand::Expansion;
use super::findings::{Findings, Lowered, Reported};
use super::lint::Usage;
use super::place::Place;
use super::term::Growth;
use crate::diagnostic::{Diagnostic, Sources, Span};
use crate::rules::{Frame, LocalId, Scalar};
use crate::syntax::tree::{self, Name};

/// How deep the lowered code may nest. Each name in scope counts as a level.
const MAX_DEPTH: u32 = 1000;
/// How many nodes the expansion of definitions may make in all.
const MAX_EXPANDED: usize = 500_000;

pub struct Checker<'a> {
    pub sources: &'a Sources,
    pub declared: &'a Declared<'a>,
    pub findings: &'a mut Findings,
    pub context: Context,
    /// The size of the frame so far.
    pub locals: u32,
    /// Every local that some scope can still reach. Each links to the one before it in its scope.
    entries: Vec<Entry<'a>>,
    pub expansions: Vec<Expansion<'a>>,
    /// The names of definitions that are known to use themselves.
    pub recursive: HashSet<Span>,
    pub variables: Variables,
    pub usage: Usage<'a>,
    expanded: usize,
    /// Once a limit is passed, nothing more is expanded.
    pub past_limit: bool,
}

#[derive(Clone, Copy)]
pub struct Context {
    pub place: Place,
    pub scope: Scope,
    /// Within the `through:` of a distance, the first local that may be read.
    pub through: Option<LocalId>,
    /// Whether this code is being lowered once more, and so counts towards [`MAX_EXPANDED`].
    pub copying: bool,
    depth: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Scope {
    /// The last local bound, as an index into `entries`.
    innermost: Option<usize>,
    /// The definition whose body this is, as an index into `expansions`.
    pub expansion: Option<usize>,
}

impl Scope {
    pub fn of_expansion(index: usize) -> Self {
        Self { innermost: None, expansion: Some(index) }
    }
}

struct Entry<'a> {
    name: &'a str,
    local: Local<'a>,
    outer: Option<usize>,
}

#[derive(Clone)]
pub struct Local<'a> {
    pub holds: Holds<'a>,
    pub origin: Origin,
    pub span: Span,
}

#[derive(Clone)]
pub enum Holds<'a> {
    Single(LocalId, Scalar, Option<Box<Growth>>),
    Set(LocalId, Scalar),
    Array(LocalId, Scalar),
    /// An argument that is lowered afresh wherever it is named, in the scope of the call.
    Substitute(&'a tree::Expr, Scope),
    Spoiled,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Let,
    Read,
    Binder,
    Parameter,
}

impl<'a> Checker<'a> {
    pub fn new(sources: &'a Sources, declared: &'a Declared, findings: &'a mut Findings) -> Self {
        Self {
            sources,
            declared,
            findings,
            context: Context {
                place: Place::Anywhere,
                scope: Scope::default(),
                through: None,
                copying: false,
                depth: 0,
            },
            locals: 0,
            entries: Vec::new(),
            expansions: Vec::new(),
            recursive: HashSet::new(),
            variables: Variables::new(declared),
            usage: Usage::default(),
            expanded: 0,
            past_limit: false,
        }
    }

    /// Reports an error. Inside a definition, it also marks the use that led there.
    pub fn error(&mut self, mut error: Diagnostic) -> Reported {
        if !self.findings.is_news(error.code, error.labels[0].span) {
            return Reported;
        }
        let calls: Vec<_> = self.open_expansions().filter_map(Expansion::call).collect();
        let outermost = calls.iter().skip(1).last();
        for (name, call) in calls.first().into_iter().chain(outermost) {
            if error.labels.iter().all(|label| label.span != *call) {
                error = error.label(*call, format!("in this use of `{name}`"));
            }
        }
        self.findings.error(error)
    }

    /// The source text in backticks, if it is short enough to go in a sentence.
    pub fn quote(&self, span: Span) -> String {
        self.snippet(span).map_or_else(|| "this".to_owned(), |text| format!("`{text}`"))
    }

    /// The source text, if it is short enough to go in a help.
    pub fn snippet(&self, span: Span) -> Option<&'a str> {
        Some(self.sources.text(span)).filter(|text| text.len() <= 40 && !text.contains('\n'))
    }

    /// Lowers code that runs with locals of its own.
    pub fn frame<T>(
        &mut self,
        place: Place,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<Frame<T>> {
        let outer = std::mem::replace(&mut self.locals, place.reserved_locals());
        let code = self.scoped(|this| {
            let scope = Scope::default();
            this.context = Context { place, scope, through: None, copying: false, ..this.context };
            lower(this)
        });
        let locals = std::mem::replace(&mut self.locals, outer);
        Ok(Frame { locals, code: code? })
    }

    /// Afterwards, forgets the names that `lower` bound and any other change to the context.
    pub fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (context, entries, expansions) =
            (self.context, self.entries.len(), self.expansions.len());
        let result = lower(self);
        self.context = context;
        self.entries.truncate(entries);
        self.expansions.truncate(expansions);
        result
    }

    /// Lowers one node of the tree, unless that would pass a limit.
    pub fn descend<T>(
        &mut self,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        if self.context.depth >= MAX_DEPTH {
            let message = format!("this nests more than {MAX_DEPTH} levels deep");
            return Err(self.too_complex(message, span));
        }
        self.charge(1, span)?;
        self.context.depth += 1;
        let result = lower(self);
        self.context.depth -= 1;
        result
    }

    /// Counts nodes towards the limit on expansion.
    pub fn charge(&mut self, nodes: usize, span: Span) -> Lowered<()> {
        if !self.context.copying {
            return Ok(());
        }
        self.expanded += nodes;
        if self.past_limit || self.expanded > MAX_EXPANDED {
            let message = format!("the definitions expand to more than {MAX_EXPANDED} terms");
            return Err(self.too_complex(message, span));
        }
        Ok(())
    }

    fn too_complex(&mut self, message: String, span: Span) -> Reported {
        if std::mem::replace(&mut self.past_limit, true) {
            return Reported;
        }
        let span = self.open_expansions().last().map_or(span, Expansion::span);
        self.findings.error(
            Diagnostic::error(code::TOO_COMPLEX, message)
                .label(span, "the limit is passed here")
                .help(
                    "each use of a `let` or `rule` copies its body; use fewer layers, \
                     a loop, or a `var` for a result that is needed often",
                ),
        )
    }

    pub fn new_local(&mut self) -> LocalId {
        self.locals += 1;
        LocalId(self.locals - 1)
    }

    /// The name is seen until the end of the enclosing [`Self::scoped`].
    pub fn bind(&mut self, name: &'a str, span: Span, origin: Origin, holds: Holds<'a>) {
        let outer = self.context.scope.innermost.replace(self.entries.len());
        self.entries.push(Entry { name, local: Local { holds, origin, span }, outer });
        self.context.depth += 1;
    }

    /// Binds a name that deserves a warning if nothing reads it.
    pub fn bind_watched(&mut self, name: &'a Name, origin: Origin, holds: Holds<'a>) {
        self.usage.watch(name);
        self.bind(&name.text, name.span, origin, holds);
    }

    /// Innermost first.
    pub fn visible_locals(&self) -> impl Iterator<Item = (&'a str, &Local<'a>)> {
        let entry = |index: Option<usize>| index.map(|index| &self.entries[index]);
        std::iter::successors(entry(self.context.scope.innermost), move |it| entry(it.outer))
            .take(MAX_DEPTH as usize)
            .map(|entry| (entry.name, &entry.local))
    }

    pub fn local(&self, name: &str) -> Option<Local<'a>> {
        self.visible_locals().find(|(each, _)| *each == name).map(|(_, local)| local.clone())
    }
}

/// Checks every item before giving up, so that each reports its own errors.
pub fn all<T>(items: impl Iterator<Item = Lowered<T>>) -> Lowered<Vec<T>> {
    items.collect::<Vec<_>>().into_iter().collect()
}
