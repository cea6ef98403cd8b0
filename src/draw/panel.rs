//! Rectangles of finished text, and their arrangement on the page.

use unicode_width::UnicodeWidthStr;

use super::{Page, style};

#[derive(Clone, Debug, Default)]
pub struct Panel {
    /// Each with its width in columns, which its escape codes hide.
    lines: Vec<(String, usize)>,
}

impl Panel {
    pub fn push(&mut self, line: String, width: usize) {
        self.lines.push((line, width));
    }

    pub fn caption(mut self, page: Page, caption: &str) -> Self {
        self.lines.insert(0, (page.paint(style::FAINT, caption), caption.width()));
        self
    }

    fn width(&self) -> usize {
        self.lines.iter().map(|&(_, width)| width).max().unwrap_or(0)
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().map(|(line, _)| line.trim_end())
    }

    /// Its lines, each with a margin before it and a line end after it.
    pub fn text(&self, margin: &str) -> String {
        let line =
            |line: &str| if line.is_empty() { "\n".into() } else { format!("{margin}{line}\n") };
        self.lines().map(line).collect()
    }
}

/// Sets panels side by side, going on below when the page is full.
pub fn flow(page: Page, panels: impl IntoIterator<Item = Panel>) -> Panel {
    const GUTTER: usize = 4;
    let mut whole = Panel::default();
    let (mut top, mut right) = (0, None);
    for panel in panels {
        let left = match right {
            None => 0,
            Some(right) if right + GUTTER + panel.width() <= page.width => right + GUTTER,
            Some(_) => {
                top = whole.lines.len() + 1;
                0
            }
        };
        right = Some(left + panel.width());
        whole.lines.resize(whole.lines.len().max(top + panel.lines.len()), Default::default());
        for ((line, width), (more, more_width)) in whole.lines[top..].iter_mut().zip(panel.lines) {
            line.extend(std::iter::repeat_n(' ', left - *width));
            line.push_str(&more);
            *width = left + more_width;
        }
    }
    whole
}

/// Fills lines with words, none of which is split.
pub fn wrap(words: impl IntoIterator<Item = impl AsRef<str>>, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let mut used = 0;
    for word in words {
        let word = word.as_ref();
        match lines.last_mut() {
            Some(line) if used + 1 + word.width() <= width => {
                line.extend([" ", word]);
                used += 1 + word.width();
            }
            _ => {
                lines.push(word.to_owned());
                used = word.width();
            }
        }
    }
    lines
}
