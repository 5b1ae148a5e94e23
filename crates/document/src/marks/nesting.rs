//! A line's text cut into properly nested stretches, as XML and HTML need it.

use super::Mark;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stretch<'a> {
    Text(&'a str),
    /// A mark, or a part of one that another's end has cut.
    Marked {
        mark: &'a Mark,
        /// The mark began earlier, on this line or the one before. Its value belongs to the first part only.
        continues: bool,
        /// All the text inside.
        text: &'a str,
        inside: Vec<Stretch<'a>>,
    },
}

/// The stretches spell the text. Of two marks that overlap, the later is cut in two where the earlier ends.
pub fn nest<'a>(text: &'a str, marks: &'a [Mark]) -> Vec<Stretch<'a>> {
    let offsets: Vec<_> = text.char_indices().map(|(at, _)| at).collect();
    let offset = |characters: usize| offsets.get(characters).copied().unwrap_or(text.len());
    let part = |mark: &'a Mark| Part {
        mark,
        start: offset(mark.start),
        end: offset(mark.end),
        continues: mark.continues,
    };
    stretches(text, 0, text.len(), marks.iter().map(part).collect())
}

/// In bytes.
#[derive(Clone, Copy)]
struct Part<'a> {
    mark: &'a Mark,
    start: usize,
    end: usize,
    continues: bool,
}

fn stretches<'a>(
    text: &'a str,
    mut at: usize,
    end: usize,
    mut parts: Vec<Part<'a>>,
) -> Vec<Stretch<'a>> {
    let plain = |start, end| (start < end).then(|| Stretch::Text(&text[start..end]));
    let mut out = Vec::new();
    loop {
        // An empty gap stands before what starts there, not in it.
        parts.sort_by_key(|part| (part.start, part.start != part.end, usize::MAX - part.end));
        if parts.is_empty() {
            out.extend(plain(at, end));
            return out;
        }
        let outer = parts.remove(0);
        let inner: Vec<_> = parts
            .extract_if(.., |part| part.start < outer.end)
            .collect();
        let beyond = inner.iter().filter(|part| part.end > outer.end);
        parts.extend(beyond.map(|&part| Part {
            start: outer.end,
            continues: true,
            ..part
        }));
        let cut = inner.into_iter().map(|part| Part {
            end: part.end.min(outer.end),
            ..part
        });
        out.extend(plain(at, outer.start));
        out.push(Stretch::Marked {
            mark: outer.mark,
            continues: outer.continues,
            text: &text[outer.start..outer.end],
            inside: stretches(text, outer.start, outer.end, cut.collect()),
        });
        at = outer.end;
    }
}
