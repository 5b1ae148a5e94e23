use super::*;

/// Brackets stand round what is deleted.
fn marked(text: &str) -> (String, Vec<Mark>) {
    let (mut plain, mut marks, mut start) = (String::new(), Vec::new(), 0);
    for letter in text.chars() {
        let at = plain.chars().count();
        match letter {
            '[' => start = at,
            ']' => marks.push(Mark::new(Kind::Deleted, start..at)),
            '^' => marks.push(Mark::new(Kind::Gap, at..at)),
            _ => plain.push(letter),
        }
    }
    (plain, marks)
}

fn valued(kind: Kind, range: Range<usize>, value: &str) -> Mark {
    Mark {
        value: Some(value.into()),
        ..Mark::new(kind, range)
    }
}

#[test]
fn marks_stay_on_their_letters_when_the_text_changes() {
    for (before, after) in [
        ("Paid [ten] twelve", "He paid [ten] twelve pence"),
        ("to [Alrna Rced] of Stow", "to [Alma Reed] of Stow"),
        ("to [AlmaReed] of Stow", "to [Alma Reed] of Stow"),
        ("Paid [tne] twelve", "Paid [ten] twelve"),
        ("Paid [ten] twelve", "Paid [two] twelve"),
        ("Paid [ten] twelve", "Paid twelve"),
        ("Paid [ten] twelve", "Paid thirteen"),
        ("Paid to [Alma Reed]", "Nothing else is here"),
        ("a [b c] d", "a [b]"),
        ("M[r] Hale", "M[r]. Hale"),
        ("𐐷𐐷 [廣州]に", "𐐷 また[廣州]に"),
        ("one ^two", "and one ^two"),
        ("[all]", ""),
    ] {
        let ((old, marks), (new, expected)) = (marked(before), marked(after));
        assert_eq!(follow(&marks, &old, &new), expected, "{before} to {after}");
    }
}

#[test]
fn a_reading_text_drops_deletions_and_expands_what_is_left() {
    let read = |text: &str, more: &[Mark]| {
        let (plain, marks) = marked(text);
        reading_text(&plain, &sorted([&marks, more].concat()))
    };
    let received = [valued(Kind::Abbreviation, 0..4, "received")];
    assert_eq!(read("Paid [ten] twelve [pence]", &[]), "Paid twelve");
    assert_eq!(read("  [Paid] ten", &[]), "  ten");
    assert_eq!(read("recd at St[r]ow", &received), "received at Stow");
    assert_eq!(read("[recd] at Stow", &received), "at Stow");
    assert_eq!(
        read("teh end", &[valued(Kind::Error, 0..3, "the")]),
        "the end"
    );
    assert_eq!(
        read("3 May", &[valued(Kind::Date, 0..5, "1801-05-03")]),
        "3 May"
    );
}

#[test]
fn overlapping_marks_are_cut_so_that_they_nest() {
    fn shown(stretches: &[Stretch<'_>]) -> String {
        let show = |stretch: &Stretch<'_>| match stretch {
            Stretch::Text(text) => (*text).to_owned(),
            Stretch::Marked {
                mark,
                continues,
                inside,
                ..
            } => {
                let sign = if *continues { "+" } else { "" };
                format!("{sign}{}({})", mark.kind.as_ref(), shown(inside))
            }
        };
        stretches.iter().map(show).collect()
    }
    let marks = sorted(vec![
        Mark::new(Kind::Person, 0..9),
        Mark::new(Kind::Deleted, 5..13),
        Mark::new(Kind::Own("trade".into()), 5..7),
        Mark::new(Kind::Gap, 0..0),
        Mark::new(Kind::Gap, 13..13),
    ]);
    assert_eq!(
        shown(&nest("Älma Reed ten", &marks)),
        "gap()person(Älma deleted(trade(Re)ed))+deleted( ten)gap()"
    );
}
