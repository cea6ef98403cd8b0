//! Finds kinds of piece that differ only in name, such as robots of three colours.

use crate::rules::{Id, KindId, KindSet, List, ListKind, Node, Rules, Scalar, Survey};

/// For each kind, the first of those that no rule tells from it. They are declared one after
/// another, so that any other piece on a cell comes before them all or after them all.
pub fn find(rules: &Rules, survey: &Survey) -> Vec<KindId> {
    let nodes = Node::of_play_with(rules, survey.added).into_iter().flat_map(Node::descendants);
    let mut named: Vec<_> = nodes.flat_map(kinds_named).flatten().collect();
    named.extend(rules.triggers().map(|trigger| trigger.by));
    named.extend([survey.fixtures, survey.removed, survey.glyph_read]);
    let is_plain = |kind: KindId| {
        rules[kind].fields.is_empty()
            && rules[kind].triggers.is_empty()
            && !(rules[kind].passable || (survey.held | survey.added).contains(kind))
    };
    let are_twins = |a: KindId, b: KindId| {
        is_plain(a)
            && is_plain(b)
            && rules[a].rigid == rules[b].rigid
            && named.iter().all(|kinds| kinds.contains(a) == kinds.contains(b))
    };
    let mut firsts = Vec::new();
    for kind in (0..rules.kinds.len()).map(KindId::from_index) {
        let twin = firsts.last().copied().filter(|&first| are_twins(first, kind));
        firsts.push(twin.unwrap_or(kind));
    }
    firsts
}

fn kinds_named(node: Node) -> [Option<KindSet>; 2] {
    let Node::List(List { kind, element, .. }) = node else { return [None; 2] };
    let listed = if let ListKind::Pieces(kinds) = *kind { Some(kinds) } else { None };
    [listed, if let Scalar::Piece(kinds) = *element { Some(kinds) } else { None }]
}
