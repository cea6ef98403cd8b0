//! Which glyphs of pieces the rules can tell apart.

use crate::rules::{
    Binary, Comparison, Expr, ExprKind, Glyph, List, ListKind, Node, Unary, Value, character,
};

/// A test such as `glyph(p) == 'A'` sets one glyph apart, and leaves the others alike.
#[derive(Clone, Debug, Default)]
pub struct GlyphTests {
    /// How often a piece's glyph is read, and how often only for such a test.
    reads: usize,
    tests: usize,
    named: Vec<Value>,
}

impl GlyphTests {
    pub fn passes_over(&self, glyph: Glyph) -> bool {
        let letter = character(glyph.into()).into_iter();
        let cases = letter.flat_map(|letter| letter.to_lowercase().chain(letter.to_uppercase()));
        let mut forms = cases.map(|case| case as Value).chain([glyph.into()]);
        self.reads == self.tests && forms.all(|form| !self.named.contains(&form))
    }

    pub(super) fn note(&mut self, node: Node) {
        use Comparison::{Equal, NotEqual};
        let Node::Expr(expr) = node else { return };
        match &expr.kind {
            ExprKind::Unary(Unary::PieceGlyph(_), _) => self.reads += 1,
            ExprKind::Binary(Binary::Compare(Equal | NotEqual), a, b) => {
                self.note_test(a, std::slice::from_ref(b));
                self.note_test(b, std::slice::from_ref(a));
            }
            ExprKind::Contains { list, member } => {
                if let List { kind: ListKind::Set(others), .. } = &**list {
                    self.note_test(member, others);
                }
            }
            _ => {}
        }
    }

    fn note_test(&mut self, tested: &Expr, others: &[Expr]) {
        let read = match &tested.kind {
            ExprKind::Unary(Unary::Lower | Unary::Upper, inner) => inner,
            _ => tested,
        };
        if let ExprKind::Unary(Unary::PieceGlyph(_), _) = read.kind
            && let Some(named) = others.iter().map(Expr::constant).collect::<Option<Vec<_>>>()
        {
            self.tests += 1;
            self.named.extend(named);
        }
    }
}
