//! Notes what the rules use as they are lowered, and warns of what nothing uses.

use std::collections::{HashMap, HashSet};

use crate::check::checker::Checker;
use crate::check::code;
use crate::check::declared::{BUILTIN_METERS, Meaning};
use crate::check::place::Place;
use crate::diagnostic::{Diagnostic, Span, closest};
use crate::rules::{
    FieldId, Id, Input, KindId, KindSet, MeterId, MeterSet, Node, ReadTarget, Rules,
};
use crate::rules::{Setup, Stmt, StmtKind, TileSet, Variable};
use crate::syntax::tree::Name;

/// Names are known by the span of their declaration.
#[derive(Default)]
pub struct Usage<'a> {
    read: HashSet<Span>,
    /// Set while `x += 1` reads `x`, which is no use of it.
    muted: bool,
    /// Locals that should be read.
    watched: HashMap<Span, &'a str>,
    /// Locals made by `read`, which may go unread, as that is how to skip a number. Each says
    /// whether it holds one.
    read_into: HashMap<Span, (&'a str, bool)>,
    advanced: MeterSet,
    /// The params that the `input` block reads or assigns, in whole or in part.
    set_by_input: HashSet<Span>,
    /// The kinds that some `step` or `slide` moves.
    pub stepping: KindSet,
    /// The tiles that some `set` or `become` lays.
    pub laid: TileSet,
    pub placed: KindSet,
    pub added: KindSet,
    pub added_in_play: HashMap<KindId, Span>,
    /// Each `A on B` between pieces of different kinds, with all those kinds.
    pub meetings: Vec<(KindSet, Span)>,
    /// Whether anything uses `old`.
    pub looks_back: bool,
    /// Whether there is a `win` statement.
    pub wins: bool,
}

impl<'a> Usage<'a> {
    pub fn watch(&mut self, name: &'a Name) {
        self.watched.insert(name.span, &name.text);
    }

    pub fn watch_read(&mut self, name: &'a str, span: Span, is_number: bool) {
        self.read_into.insert(span, (name, is_number));
    }
}

impl Checker<'_> {
    /// Checking a definition by itself makes no use of what it names.
    fn is_live(&self) -> bool {
        self.context.place != Place::Anywhere
    }

    pub fn note_use(&mut self, declaration: Span) {
        if self.is_live() {
            self.note_read(declaration);
        }
    }

    pub fn note_read(&mut self, local: Span) {
        if !self.usage.muted {
            self.usage.read.insert(local);
        }
    }

    pub fn without_noting_reads<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let muted = std::mem::replace(&mut self.usage.muted, true);
        let result = lower(self);
        self.usage.muted = muted;
        result
    }

    pub fn note_advanced(&mut self, meter: MeterId) {
        if self.is_live() {
            self.usage.advanced |= MeterSet::of(meter);
        }
    }

    pub fn note_param_set(&mut self, declaration: Span) {
        if self.context.place == Place::Input {
            self.usage.set_by_input.insert(declaration);
        }
    }

    pub fn note_added(&mut self, kind: KindId, span: Span) {
        self.usage.added |= KindSet::of(kind);
        if !matches!(self.context.place, Place::Anywhere | Place::Level | Place::Input) {
            self.usage.added_in_play.entry(kind).or_insert(span);
        }
    }

    pub(super) fn lint_unused(&mut self, rules: &Rules) {
        let fields = rules.kinds.iter().flat_map(|kind| &kind.fields);
        // `p.name` needs it in each kind that `p` can be, even if only one's is read.
        let is_read = |it: &&Variable| self.usage.read.contains(&it.span);
        let read: Vec<_> = fields.clone().filter(is_read).map(|it| &it.name).collect();
        let is_needed = |it: &Variable| read.contains(&&it.name) && is_shared(rules, it);
        for variable in rules.variables.iter().chain(fields.filter(|it| !is_needed(it))) {
            let help = if variable.is_param {
                "use it in a rule, or remove it; `read` can skip a number without a `param`"
            } else {
                "use it in a rule, or remove it"
            };
            self.unused(&variable.name, variable.span, "nothing reads it", help);
        }
        let lets = self.declared.lets.iter().map(|definition| definition.name);
        for name in lets.chain(self.declared.rules.iter().map(|definition| definition.name)) {
            self.unused(&name.text, name.span, "nothing uses it", "use it, or remove it");
        }
        for (span, name) in std::mem::take(&mut self.usage.watched) {
            let help = match self.declared.meaning(name) {
                Some(Meaning::Variable(_)) => {
                    format!("this hides the variable `{name}`; to set that, write `{name} = …`")
                }
                _ => format!("use it, or call it `_{name}` to say that this is meant"),
            };
            self.unused(name, span, "nothing reads it", &help);
        }
        self.lint_idle_meters();
        self.lint_misspelt_reads(rules);
    }

    fn unused(&mut self, name: &str, span: Span, label: &str, help: &str) {
        if !self.usage.read.contains(&span) && !name.starts_with('_') {
            let warning = Diagnostic::warning(code::UNUSED, format!("`{name}` is never used"));
            self.findings.warn(warning.label(span, label).help(help));
        }
    }

    fn lint_idle_meters(&mut self) {
        for (index, name) in self.declared.meters.iter().enumerate() {
            if !self.usage.advanced.contains(MeterId::from_index(BUILTIN_METERS.len() + index)) {
                self.findings.warn(
                    Diagnostic::warning(code::UNUSED, format!("`{}` is always 0", name.text))
                        .label(name.span, "nothing adds to this meter")
                        .help(format!(
                            "write `{} += 1` where it should count, or remove it",
                            name.text
                        )),
                );
            }
        }
    }

    pub(super) fn lint_unset_params(&mut self, rules: &Rules) {
        let Some(input) = &rules.input else { return };
        for param in rules.variables.iter().filter(|it| it.is_param && it.start.is_none()) {
            if self.usage.set_by_input.contains(&param.span) {
                continue;
            }
            let name = &param.name;
            let message = format!("the input never gives `{name}` a value");
            let mut warning = Diagnostic::warning(code::UNSET_PARAM, message)
                .label(param.span, "declared here, with no default")
                .label(input.span, "so every case that this reads will fail")
                .help(format!(
                    "add `read {name}` to the input, give it a default, or pass `--set {name}=…`"
                ));
            // A warning is kept only if its first label is in the file being checked.
            warning.labels.sort_by_key(|label| label.span.file != self.findings.root);
            self.findings.warn(warning);
        }
    }

    /// `read row, cols` and `read n, m` quietly declare locals, and leave the size of the board unread.
    fn lint_misspelt_reads(&mut self, rules: &Rules) {
        let variables = rules.variables.iter().map(|variable| variable.name.as_str());
        let targets: Vec<_> = ["rows", "cols"].into_iter().chain(variables).collect();
        let has_unsized_map = rules.input.as_ref().is_some_and(has_unsized_map);
        for (span, (name, is_number)) in std::mem::take(&mut self.usage.read_into) {
            if self.usage.read.contains(&span) || name.starts_with('_') {
                continue;
            }
            let message = format!("`{name}` is read from the input, but never used");
            let warning =
                Diagnostic::warning(code::UNUSED, message).label(span, "this declares a new local");
            if let Some(meant) = closest(name, targets.iter().copied()) {
                self.findings.warn(warning.did_you_mean(name, [meant]));
            } else if is_number && has_unsized_map {
                self.findings.warn(warning.help(format!(
                    "read the map's size as `read rows, cols`, or call this `_{name}` to skip it"
                )));
            }
        }
    }
}

fn has_unsized_map(input: &Input) -> bool {
    let nodes = Node::of_block(&input.body.code).into_iter().flat_map(Node::descendants);
    let (mut has_map, mut has_size) = (false, false);
    for node in nodes {
        if let Node::Stmt(Stmt { kind: StmtKind::Setup(setup), .. }) = node {
            has_map |= matches!(setup, Setup::ReadMap);
            has_size |= matches!(
                setup,
                Setup::Resize { .. } | Setup::Read { into: ReadTarget::Size(_), .. }
            );
        }
    }
    has_map && !has_size
}

/// Whether some statement assigns a piece's variable along with another kind's.
fn is_shared(rules: &Rules, variable: &Variable) -> bool {
    let mut fields = Stmt::of_play(rules).filter_map(Stmt::assigned_field);
    let is_it =
        |&(kind, id): &(KindId, FieldId)| rules[kind].fields[id.index()].span == variable.span;
    fields.any(|field| field.ids.len() > 1 && field.ids.iter().any(is_it))
}
