//! Takes out the variables that only keep a record, such as a count of pushes for `output`: no rule reads
//! one, but to work out another.
//!
//! Their faults go with them, but for those of the statements in `start`. Those of a solution are
//! met when it is replayed.

use crate::rules::{Block, Holder, KindSet, Node, Rules, Stmt, StmtKind, Survey};

pub fn take_out(rules: &mut Rules, survey: &Survey, kinds: KindSet) -> Vec<Holder> {
    let mut records = Holder::variables(rules, survey, kinds);
    records.retain(|&it| is_written_in_turns(rules, it));
    while !records.is_empty() {
        let mut pruned = rules.clone();
        pruned.blocks_of_turns().for_each(|block| prune(block, &records));
        let roots = Node::of_play_with(&pruned, survey.added);
        let nodes: Vec<_> = roots.into_iter().flat_map(Node::descendants).collect();
        let before = records.len();
        records.retain(|&it| {
            !nodes.iter().any(|&node| reads(node, it)) && !is_written_in_turns(&pruned, it)
        });
        if records.len() == before {
            *rules = pruned;
            break;
        }
    }
    records
}

fn is_written_in_turns(rules: &Rules, holder: Holder) -> bool {
    let is_write = |it: &&Stmt| writes(it, holder);
    Stmt::of_play(rules).filter(is_write).count()
        > Stmt::all_in(&rules.start.code).filter(is_write).count()
}

fn writes(statement: &Stmt, holder: Holder) -> bool {
    holder.is_assigned_by(Node::Stmt(statement))
        || statement.assigned().map(Holder::Variable) == Some(holder)
}

fn reads(node: Node, holder: Holder) -> bool {
    holder.is_read_by(node) || node.variable_read().map(Holder::Variable) == Some(holder)
}

/// Takes out what writes only to records, and then what is there only for that.
fn prune(block: &mut Block, records: &[Holder]) {
    for index in (0..block.len()).rev() {
        let had_body = block[index].blocks().iter().any(|it| !it.is_empty());
        block[index].blocks_mut().into_iter().for_each(|inner| prune(inner, records));
        let (statement, later) = (&block[index], &block[index + 1..]);
        let is_idle = match &statement.kind {
            StmtKind::If { .. } | StmtKind::For { .. } => {
                had_body && statement.blocks().iter().all(|it| it.is_empty())
            }
            StmtKind::Let { local, .. } | StmtKind::LetList { local, .. } => {
                let reads_record = |node| records.iter().any(|&it| reads(node, it));
                Node::Stmt(statement).descendants().any(reads_record)
                    && !later.iter().any(|it| Node::Stmt(it).uses(*local))
            }
            _ => {
                let targets = statement.assigned_field().map_or(1, |field| field.ids.len());
                records.iter().filter(|&&it| writes(statement, it)).count() == targets
            }
        };
        if is_idle {
            block.remove(index);
        }
    }
}
