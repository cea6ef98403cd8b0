//! Finds the word that a misspelt one was meant to be.

use super::Diagnostic;

/// Longer words get no suggestion, since comparing takes time quadratic in their length.
const MAX_BYTES: usize = 100;

/// The candidate nearest to `word`, if one is near enough to be a slip. The first wins a tie.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if word.len() > MAX_BYTES {
        return None;
    }
    let lowered = word.to_lowercase();
    let length = word.chars().count();
    let slips = |candidate: &str| {
        let allowed = length.max(candidate.chars().count()) / 3;
        let distance = strsim::osa_distance(&lowered, &candidate.to_lowercase());
        (distance <= allowed).then_some(distance)
    };
    candidates
        .into_iter()
        .filter(|&candidate| candidate != word && candidate.len() <= MAX_BYTES)
        .filter_map(|candidate| Some((slips(candidate)?, candidate)))
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

impl Diagnostic {
    /// If a candidate is near `word`, which the first label marks, offers it in place of the help.
    pub fn did_you_mean<'a>(
        self,
        word: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        match closest(word, candidates) {
            Some(meant) => self.help(format!("did you mean `{meant}`?")).replacement(meant),
            None => self,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_slips_get_a_suggestion() {
        let meant = |word| closest(word, ["wall", "goal", "orthogonal", "k", "you"]);
        assert_eq!(meant("wal"), Some("wall"));
        assert_eq!(meant("gaol"), Some("goal"));
        assert_eq!(meant("ortogonl"), Some("orthogonal"));
        assert_eq!(meant("K"), Some("k"));
        assert_eq!(meant("x"), None);
        assert_eq!(meant("water"), None);
    }
}
