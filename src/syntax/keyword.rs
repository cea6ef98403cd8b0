//! What each keyword is for and how it is written, for error messages and for editors.

/// Where a keyword stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Declaration,
    Trait,
    Statement,
    Expression,
    /// Inside a construct that another keyword opens.
    Clause,
}

#[derive(Debug)]
pub struct Keyword {
    pub word: &'static str,
    pub place: Place,
    pub example: &'static str,
    pub meaning: &'static str,
}

/// The words that cannot be names. The grammar's `reserved` lists the same.
pub const RESERVED: [&str; 12] =
    ["and", "or", "not", "in", "on", "if", "then", "else", "where", "enter", "leave", "bump"];

pub fn is_reserved(word: &str) -> bool {
    RESERVED.contains(&word)
}

pub fn find(word: &str, place: Place) -> Option<&'static Keyword> {
    at(place).find(|keyword| keyword.word == word)
}

pub fn is(word: &str, place: Place) -> bool {
    find(word, place).is_some()
}

pub fn at(place: Place) -> impl Iterator<Item = &'static Keyword> {
    KEYWORDS.iter().filter(move |keyword| keyword.place == place)
}

macro_rules! keywords {
    ($($place:ident { $($word:literal, $example:literal, $meaning:literal;)* })*) => {
        &[$($(Keyword { word: $word, place: Place::$place, example: $example, meaning: $meaning },)*)*]
    };
}

pub const KEYWORDS: &[Keyword] = keywords! {
    Declaration {
        "puzzle", "puzzle \"Maze\"", "Names the file.";
        "use", "use \"rules.puzzle\"", "Takes another file's rules.";
        "board", "board hex", "The board's shape: `hex`, `wraps`, `floors` or `fenced`.";
        "tile", "tile wall '#' blocks", "Terrain. Each cell has exactly one tile.";
        "piece", "piece you 'S'", "Something that moves.";
        "outside", "outside kills", "What lies past the border. By default it blocks.";
        "param", "param k: 1..=10", "A value that is fixed for a level.";
        "var", "var fuel: 0..=9 = 9", "A value that is part of the state.";
        "meter", "meter pushes", "A total that only grows.";
        "minimize", "minimize pushes, moves", "The meters to minimise, in order.";
        "let", "let near(c) = manhattan(you, c) <= 1", "A named expression.";
        "rule", "rule hop(d) { step you 2 * d }", "Named statements.";
        "move", "move walk(d in orthogonal) { step you d }", "What the player may do.";
        "start", "start { add you at cell(0, 0) }", "What happens before the first move.";
        "after", "after move { step guard left }", "The world's reply to each move.";
        "win", "win when you on goal", "A way to win.";
        "lose", "lose when time > 100", "A way to lose.";
        "estimate", "estimate manhattan(you, goal)", "A lower bound on the cost that remains.";
        "input", "input counted { read rows, cols; read map }", "The format of a file of levels.";
        "output", "output \"{answer}\" else \"-1\"", "What `run` prints for each case.";
        "level", "level \"first\" { map \"\"\"S.G\"\"\" }", "One level of the puzzle.";
    }
    Trait {
        "blocks", "blocks unless time % 2 == 0", "A step cannot enter.";
        "on", "on enter { become floor }", "Statements to run on `enter`, `leave` or `bump`.";
        "turns", "turns left", "A piece on this tile leaves it in this direction.";
        "kills", "tile lava '~' kills", "Entering loses.";
        "stops", "tile sand ':' stops", "Entering ends a slide.";
        "rigid", "piece car 'A'..='Z' rigid", "All cells drawn with one glyph form one piece.";
        "passable", "piece ghost 'G' passable", "Neither blocks nor is blocked by other pieces.";
        "with", "with facing: orthogonal = up", "A variable for each piece of this kind.";
        "color", "color \"teal\"", "The colour to draw it in.";
    }
    Statement {
        "step", "step you d", "Moves a piece by an offset, and fails if it is blocked.";
        "slide", "slide you d", "Steps until blocked, stopped or removed.";
        "choose", "choose d in orthogonal", "A further choice. Each value is a different move.";
        "require", "require fuel > 0", "Fails unless the condition holds.";
        "try", "try { step you d } else { lose }", "Undoes the first block if it fails.";
        "place", "place you at cell(0, 0)", "Moves a piece with no triggers and no blocking.";
        "remove", "remove box", "Takes a piece off the board.";
        "add", "add box at cell(0, 0)", "Puts a new piece on the board.";
        "set", "set you.cell to wall", "Changes the tile of a cell.";
        "become", "become floor", "Changes the tile whose trigger is running.";
        "let", "let ahead = you + d", "Names a value for the rest of the block.";
        "if", "if you on exit { win } else { stop }", "Runs a block when the condition holds.";
        "for", "for b in box { step b down }", "Runs a block for each member of a set.";
        "repeat", "repeat 2 { step you d }", "Runs a block a number of times.";
        "while", "while you on ice { step you d }", "Runs a block while the condition holds.";
        "stop", "stop", "Ends the current step or slide and keeps its effects.";
        "win", "win", "Ends the turn at once, as a win.";
        "lose", "lose", "Ends the turn at once, as a loss.";
        "read", "read rows, cols", "Takes integers, a `word`, a `line` or the `map` from the input.";
        "map", "map \"\"\"S.G\"\"\"", "The level's board. The closing quotes set the indentation.";
        "expect", "expect 7", "What `gridwise test` checks of this level.";
    }
    Expression {
        "if", "if you on mud then 2 else 1", "One of two values.";
        "and", "you on exit and no key", "Both hold. The second is skipped if the first fails.";
        "or", "no box or time > 9", "Either holds. The second is skipped if the first holds.";
        "not", "not blocked(you, d)", "The opposite of a condition.";
        "in", "d in {up, down}", "Membership of a set.";
        "on", "you on goal", "The two sides share a cell.";
        "any", "any b in box: b on goal", "Some member meets the condition.";
        "all", "all box on goal", "Every member meets the condition.";
        "no", "no key", "The set is empty, or no member meets the condition.";
        "count", "count peg == 1", "How many members there are, or meet the condition.";
        "sum", "sum b in box: b.row", "The total over a set.";
        "min", "min g in goal: manhattan(you, g)", "The least value over a set.";
        "max", "max b in box: b.row", "The greatest value over a set.";
    }
    Clause {
        "over", "piece box '$', '*' over goal", "The tile under a piece drawn with this glyph.";
        "unless", "blocks unless no key", "Blocks only while the condition is false.";
        "enter", "on enter { become floor }", "When a piece arrives.";
        "leave", "on leave { become hole }", "When a piece departs.";
        "bump", "on bump { step this heading }", "When this blocks a piece.";
        "by", "on bump by porter { step this heading }", "Limits a trigger to these movers.";
        "takes", "move dig takes 3 { step you down }", "The time that a move costs; 1 by default.";
        "where", "d in orthogonal where d != up", "Keeps the values that meet the condition.";
        "of", "var held: set of 'a'..='j' = {}", "The type of a set's members.";
        "counted", "input counted { read map }", "The input begins with its number of cases.";
        "until", "input until \"0 0\" { read rows, cols }", "Cases run to this text, or to the `end`.";
        "skipping", "input until end skipping text { read map }", "Passes over titles and comments.";
        "between", "output \"{answer}\" between \"\\n\"", "What is printed between two cases.";
        "unsolvable", "expect unsolvable", "The level has no solution.";
        "unique", "expect unique", "The level has exactly one optimal solution.";
        "uses", "expect uses ice", "Every solution uses this move or tile.";
    }
};
