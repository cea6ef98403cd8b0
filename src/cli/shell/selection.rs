//! `--level`: which of a file's levels a command works on.

use std::convert::Infallible;
use std::ops::RangeInclusive;
use std::str::FromStr;

use super::{code, wording};
use crate::diagnostic::Diagnostic;

/// How many names are kept for a suggestion.
const MAX_NAMES: usize = 10_000;

/// A number or a range means places in the file. It is a name only if the file has no such place.
#[derive(Clone, Debug)]
pub struct Selection {
    text: String,
    places: Option<RangeInclusive<usize>>,
}

impl FromStr for Selection {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        let end = |end: &str, open| if end.is_empty() { Some(open) } else { end.parse().ok() };
        let places = match text.split_once("..") {
            Some((first, last)) => end(first, 1).zip(end(last.trim_start_matches('='), usize::MAX)),
            None => text.parse().ok().map(|place| (place, place)),
        };
        Ok(Self { text: text.to_owned(), places: places.map(|(first, last)| first..=last) })
    }
}

impl Selection {
    /// The chosen items, or a fault if there are none. A fault among the items ends them, since
    /// what follows cannot be counted.
    pub fn choose<T>(
        &self,
        mut items: impl Iterator<Item = Result<T, Vec<Diagnostic>>>,
        name_of: impl Fn(&T) -> Option<String>,
    ) -> impl Iterator<Item = Result<T, Vec<Diagnostic>>> {
        let (mut count, mut names, mut namesake) = (0, Vec::new(), None);
        let mut has_yielded = false;
        let last =
            self.places.as_ref().filter(|it| !it.is_empty() && *it.end() > 0).map(|it| *it.end());
        std::iter::from_fn(move || {
            while last.is_none_or(|last| count < last) {
                let item = match items.next() {
                    Some(Ok(item)) => item,
                    Some(Err(faults)) => {
                        has_yielded = true;
                        return Some(Err(faults));
                    }
                    None => break,
                };
                count += 1;
                let name = name_of(&item);
                let is_named = name.as_ref() == Some(&self.text);
                if self.places.as_ref().map_or(is_named, |places| places.contains(&count)) {
                    has_yielded = true;
                    return Some(Ok(item));
                }
                if is_named {
                    namesake.get_or_insert(item);
                }
                names.extend(name.filter(|_| count <= MAX_NAMES));
            }
            let is_empty = !std::mem::replace(&mut has_yielded, true);
            is_empty.then(|| namesake.take().ok_or_else(|| vec![self.missing(count, &names)]))
        })
    }

    fn missing(&self, count: usize, names: &[String]) -> Diagnostic {
        const LISTED: usize = 6;
        let listed: Vec<_> = names.iter().take(LISTED).map(|name| format!("`{name}`")).collect();
        let by_name = match names.len() {
            0 => String::new(),
            1..=LISTED => format!(", or by name: {}", listed.join(", ")),
            _ => format!(", or by name: {}, …", listed.join(", ")),
        };
        let levels = wording::counted(count, "level");
        let fault = Diagnostic::error(code::NO_LEVEL, format!("there is no level `{}`", self.text))
            .help(format!("the file has {levels}; choose by number, counting from 1{by_name}"));
        match self.places {
            Some(_) => fault,
            None => fault.did_you_mean(&self.text, names.iter().map(String::as_str)),
        }
    }
}
