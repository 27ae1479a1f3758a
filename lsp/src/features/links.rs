//! The files that locations name, as links.

use itertools::Itertools;
use rilm_ir::Span;
use rilm_syntax::TokenKind::{Colon, Integer, String as Quoted};
use rilm_syntax::lexer::Lexer;
use rustc_hash::FxHashMap;
use tower_lsp::lsp_types::{DocumentLink, Url};

use crate::document::{Document, range_of};

const MOST_LINKS: usize = 10_000;

/// A link for each `"file":line:column`. A relative path starts at the nearest folder above that has the file.
pub(crate) fn links(document: &Document<'_>) -> Vec<DocumentLink> {
    let (path, mut targets, mut links) = (document.file.path(document.db), FxHashMap::default(), Vec::new());
    let may_have_links = |text: &[u8]| memchr::memmem::find(text, b"\":").is_some();
    for (start, text) in document.source.pieces().filter(|(_, text)| may_have_links(text)) {
        document.poll();
        let tokens = Lexer::new(document.source, start).take_while(|token| token.start < start + text.len() as u32);
        for (file, colon, line) in
            tokens.tuple_windows().filter(|(a, b, c)| [a.kind, b.kind, c.kind] == [Quoted, Colon, Integer])
        {
            let target = targets.entry(file.bytes).or_insert_with(|| {
                let name = String::from_utf8_lossy(&file.unquoted()).into_owned();
                let candidates = path.ancestors().skip(1).map(|folder| folder.join(&name));
                Url::from_file_path(candidates.find_or_first(|candidate| candidate.is_file())?).ok()
            });
            let after = Lexer::new(document.source, line.end()).take(2).collect_tuple();
            let column = after.filter(|(a, b)| [a.kind, b.kind] == [colon.kind, Integer]).map(|(_, column)| column);
            links.extend(target.clone().map(|mut target| {
                target.set_fragment(Some(&format!("L{},{}", line.text(), column.map_or("1", |column| column.text()))));
                let range = range_of(document.source, Span::new(file.start, column.unwrap_or(line).end()));
                DocumentLink { range, target: Some(target), tooltip: None, data: None }
            }));
            if links.len() == MOST_LINKS {
                return links;
            }
        }
    }
    links
}
