//! The syntax tree: what was written and where, with no names resolved.
//!
//! Invariant: its depth is within the nesting limit, so a walk over it may recurse.

use crate::diagnostic::Span;

#[derive(Clone, Debug, Default)]
pub struct File {
    pub declarations: Vec<Declaration>,
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// A quoted string, with its escapes resolved.
#[derive(Clone, Debug)]
pub struct Text {
    pub value: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub kind: DeclarationKind,
    /// The opening word or words, such as `tile` or `win when`.
    pub keyword: Span,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum DeclarationKind {
    Title(Text),
    Use(Text),
    Board(Vec<Name>),
    Tile(Thing),
    Piece(Thing),
    Outside(Vec<Trait>),
    Param(Variable),
    Var(Variable),
    Meter(Name),
    Minimize(Vec<Name>),
    Let {
        name: Name,
        parameters: Vec<Name>,
        value: Expr,
    },
    Rule {
        name: Name,
        parameters: Vec<Name>,
        body: Block,
    },
    Move {
        name: Name,
        binder: Option<Binder>,
        takes: Option<Expr>,
        body: Block,
    },
    Start(Block),
    AfterMove(Block),
    WinWhen(Expr),
    LoseWhen(Expr),
    Estimate(Expr),
    Input {
        cases: Cases,
        skipping_text: bool,
        body: Block,
    },
    Output {
        solved: Template,
        unsolved: Option<Template>,
        between: Option<Text>,
    },
    Level {
        name: Option<Text>,
        body: Block,
    },
    /// Text with a syntax error, already reported. It lists the names that it may have declared or
    /// used, so that later phases add no follow-on errors.
    Broken {
        names: Vec<Name>,
    },
}

/// A tile or a kind of piece.
#[derive(Clone, Debug)]
pub struct Thing {
    pub name: Name,
    pub glyphs: Vec<Glyphs>,
    pub traits: Vec<Trait>,
}

/// `'a'`, `'a'..='j'`, `7` or `1..=99`, with an optional `over TILE`.
#[derive(Clone, Debug)]
pub struct Glyphs {
    pub first: Glyph,
    pub last: Option<Glyph>,
    pub over: Option<Name>,
    /// The glyph or the range, without `over`.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Glyph {
    Character(char),
    Number(i64),
}

#[derive(Clone, Debug)]
pub struct Trait {
    pub kind: TraitKind,
    /// The opening word or words, such as `blocks` or `on enter`.
    pub keyword: Span,
}

#[derive(Clone, Debug)]
pub enum TraitKind {
    Blocks,
    BlocksIf(Expr),
    BlocksUnless(Expr),
    /// `on bump by porter, robot { … }`; `|` may also part the names.
    On {
        event: Event,
        by: Vec<Name>,
        body: Block,
    },
    Turns(Expr),
    Kills,
    Stops,
    Rigid,
    Passable,
    With(Variable),
    /// `color "teal"` or `color "#1a7f64"`.
    Color(Text),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Enter,
    Leave,
    Bump,
}

/// `NAME: TYPE`, with an optional `= VALUE`.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Name,
    pub ty: Type,
    pub value: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum Type {
    /// A set of values. `int`, `bool`, `cell` and `text` arrive as names.
    Values(Expr),
    SetOf(Box<Type>, Span),
    Array {
        element: Box<Type>,
        length: Expr,
        span: Span,
    },
}

#[derive(Clone, Debug)]
pub enum Cases {
    One,
    Counted,
    UntilEnd,
    Until(Text),
}

/// The text of an `output`. `{{` and `}}` have become plain braces.
#[derive(Clone, Debug)]
pub struct Template {
    pub parts: Vec<TemplatePart>,
}

#[derive(Clone, Debug)]
pub enum TemplatePart {
    Text(String),
    Value(Expr),
}

#[derive(Clone, Debug)]
pub struct Block {
    pub statements: Vec<Statement>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Step {
        pieces: Expr,
        direction: Expr,
    },
    Slide {
        pieces: Expr,
        direction: Expr,
    },
    Choose(Binder),
    Require(Expr),
    Try {
        body: Block,
        otherwise: Option<Block>,
    },
    Place {
        piece: Expr,
        at: Expr,
    },
    Remove(Expr),
    Add {
        kind: Name,
        at: Expr,
    },
    Set {
        cells: Expr,
        tile: Expr,
    },
    Become(Expr),
    Assign {
        target: Expr,
        operator: Assignment,
        value: Expr,
    },
    Let {
        name: Name,
        value: Expr,
    },
    /// `else if` arrives as an `otherwise` block that holds one `If`.
    If {
        condition: Expr,
        then: Block,
        otherwise: Option<Block>,
    },
    For {
        binder: Binder,
        body: Block,
    },
    Repeat {
        times: Expr,
        body: Block,
    },
    While {
        condition: Expr,
        body: Block,
    },
    /// `NAME(ARGUMENTS)`, or a bare `NAME`.
    Call {
        rule: Name,
        arguments: Vec<Expr>,
    },
    Stop,
    Win,
    Lose,
    Read(Vec<Read>),
    /// `map """…"""`. The span is the raw text between the two `"""`.
    Map(Span),
    Expect(Expectation),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assignment {
    Set,
    Add,
    Subtract,
}

#[derive(Clone, Debug)]
pub enum Read {
    Map(Span),
    /// `read x` or `read a[i]`.
    Value(Expr),
    /// `read word x`.
    Word(Expr),
    /// `read line x`.
    Line(Expr),
}

#[derive(Clone, Debug)]
pub enum Expectation {
    /// `expect 7`, or `expect 3, 12` with one figure for each minimised meter.
    Answer(Vec<i64>),
    Unsolvable,
    /// `expect unique`.
    Unique,
    /// `expect uses NAME`, of a move or a tile.
    Uses(Name),
}

/// `x in S, y in T where E`. A `where` may follow any of the names.
#[derive(Clone, Debug)]
pub struct Binder {
    pub bindings: Vec<Binding>,
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub name: Name,
    pub set: Expr,
    pub filter: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

/// From loosest to tightest: `if` and quantifiers; `or`; `and`; `not`; comparisons, `in` and `on`;
/// `|`; ranges; `+` and `-`; `*`, `/` and `%`; `-x`, `no S` and `count S`; fields and indexes.
#[derive(Clone, Debug)]
pub enum ExprKind {
    Number(i64),
    Character(char),
    Text(String),
    /// Also `true` and `false`.
    Name(String),
    Call {
        function: Name,
        arguments: Vec<Argument>,
    },
    Field {
        owner: Box<Expr>,
        field: Name,
    },
    Index {
        array: Box<Expr>,
        index: Box<Expr>,
    },
    Unary {
        operator: Unary,
        operand: Box<Expr>,
    },
    Binary {
        operator: Binary,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    If {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    Set(Vec<Expr>),
    Array(Vec<Expr>),
    /// `[VALUE; LENGTH]`.
    Filled {
        value: Box<Expr>,
        length: Box<Expr>,
    },
    /// `(x in S where E)`. Without a `where`, `(x in S)` is a test of membership.
    Comprehension(Binder),
    /// `all x in S: E`. `any`, `no` and `count` may leave out the body.
    Quantified {
        quantifier: Quantifier,
        binder: Binder,
        body: Option<Box<Expr>>,
    },
    /// `all box on goal`, `any box on goal` or `no box on pit`.
    QuantifiedOn {
        quantifier: Quantifier,
        members: Box<Expr>,
        place: Box<Expr>,
    },
}

#[derive(Clone, Debug)]
pub struct Argument {
    /// `through` in `through: floor`.
    pub label: Option<Name>,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Negate,
    Not,
    No,
    Count,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    On,
    Union,
    /// `a..=b`.
    Through,
    /// `a..b`, which leaves out `b`.
    Until,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    Any,
    All,
    No,
    Count,
    Sum,
    Min,
    Max,
}
