//! All that is known of one version of an open file, short of solving its levels.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use gen_lsp_types::{Location, TextEdit, Uri};

use super::names::Names;
use super::position::{Encoding, Positions};
use super::uri;
use crate::check::{self, Resolver};
use crate::diagnostic::{Diagnostic, FileId, Sources, Span};
use crate::format::format;
use crate::level::Loader;
use crate::syntax::role::{self, Annotated};
use crate::syntax::token::TokenKind;

/// How long an edit may wait for levels to be checked. The solver's thread checks the rest.
const LEVEL_CHECKING: Duration = Duration::from_secs(1);

pub struct Analysis {
    pub uri: Uri,
    pub encoding: Encoding,
    /// The file, and all that it uses.
    pub sources: Sources,
    pub file: FileId,
    pub names: Names,
    pub diagnostics: Vec<Diagnostic>,
    /// `None` if the rules have an error.
    pub loader: Option<Arc<Loader>>,
}

impl Analysis {
    pub fn new(uri: &Uri, text: &str, encoding: Encoding, resolver: Resolver) -> Self {
        let name = uri::to_path(uri).map_or(uri.0.clone(), |path| path.display().to_string());
        let mut sources = Sources::default();
        let file = sources.add(name, text.to_string());
        let check::Checked { rules, mut diagnostics } = check::load(&mut sources, file, resolver);
        let names = Names::of(&sources, file);
        let loader = rules.and_then(|rules| {
            Loader::new(rules, &mut sources, &[]).map_err(|faults| diagnostics.extend(faults)).ok()
        });
        diagnostics.extend(loader.iter().flat_map(check_levels));
        let loader = loader.map(Arc::new);
        Self { uri: uri.clone(), encoding, sources, file, names, diagnostics, loader }
    }

    pub fn text(&self) -> &str {
        &self.sources.get(self.file).text
    }

    pub fn positions(&self) -> Positions<'_> {
        Positions::of(self.sources.get(self.file), self.encoding)
    }

    pub fn tokens(&self) -> Vec<Annotated<'_>> {
        role::annotate(self.file, self.text())
    }

    /// `None` for a place in a bundled puzzle, which an editor cannot open.
    pub fn location(&self, span: Span) -> Option<Location> {
        let source = self.sources.get(span.file);
        let uri = if span.file == self.file {
            self.uri.clone()
        } else {
            uri::from_path(&uri::canonical(Path::new(&source.name)))?
        };
        Some(Location { uri, range: Positions::of(source, self.encoding).range(span) })
    }

    /// Where the name at `offset` is declared, or the tile or piece that a map draws there.
    pub fn definition(&self, offset: usize) -> Option<Location> {
        let tokens = self.tokens();
        let index = token_at(&tokens, offset)?;
        let definition = match tokens[index].token.kind {
            TokenKind::Map => {
                self.names.drawn_at(&tokens[index].token, offset)?.1.thing(&self.names)
            }
            _ => self.names.resolve(&tokens, index)?,
        };
        self.location(definition.name.span)
    }

    /// `None` if the file has a syntax error.
    pub fn formatting(&self) -> Option<Vec<TextEdit>> {
        let new_text = format(self.file, self.text()).ok()?;
        let range = self.positions().range(Span::new(self.file, 0..self.text().len()));
        Some(
            (new_text != self.text()).then_some(TextEdit { range, new_text }).into_iter().collect(),
        )
    }
}

fn check_levels(loader: &Loader) -> Vec<Diagnostic> {
    let began = Instant::now();
    let levels = (0..loader.rules().levels.len()).take_while(|_| began.elapsed() < LEVEL_CHECKING);
    let check = |index| loader.block(index).map_or_else(|faults| faults, |it| loader.warnings(&it));
    levels.flat_map(check).collect()
}

/// The token under the cursor. A cursor at the end of a word counts as on it.
pub fn token_at(tokens: &[Annotated], offset: usize) -> Option<usize> {
    let first = tokens.partition_point(|it| (it.token.span.end as usize) < offset);
    let touching =
        (first..tokens.len()).take_while(|&at| tokens[at].token.span.start as usize <= offset);
    touching.max_by_key(|&at| tokens[at].token.kind == TokenKind::Word)
}
