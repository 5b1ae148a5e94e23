use super::read_pdf_text;
use crate::formats::{LayerFault, ReadError, Rows};

/// A block whose first line starts here. A letter is 5 points wide and a line 12 high.
fn block(left: usize, top: usize, lines: &[&str]) -> String {
    let line = |(row, text): (usize, &&str)| {
        let mut x = left;
        let y = top + 14 * row;
        let edges = |from, to| format!("xMin='{from}' xMax='{to}' yMin='{y}' yMax='{}'", y + 12);
        let mut words = String::new();
        for word in text.split(' ') {
            // Poppler has cut the word where there is a bar.
            for part in word.split('|') {
                let end = x + 5 * part.chars().count();
                words += &format!("<word {}>{part}</word>", edges(x, end));
                x = end;
            }
            x += 4;
        }
        format!("<line {}>{words}</line>", edges(left, x - 4))
    };
    format!(
        "<block>{}</block>",
        String::from_iter(lines.iter().enumerate().map(line))
    )
}

fn read(blocks: &[String]) -> Result<Vec<String>, ReadError> {
    let listing = format!("<doc>{}</doc>", blocks.concat());
    let text = read_pdf_text(listing.as_bytes(), (900.0, 900.0))?.unwrap();
    Ok(text
        .page
        .layout
        .lines()
        .map(|line| line.text.clone())
        .collect())
}

fn line(shown: &str) -> String {
    read(&[block(9, 9, &[shown])]).unwrap().remove(0)
}

fn reversed(text: &str) -> String {
    text.chars().rev().collect()
}

fn fault(lines: &[&str]) -> Option<LayerFault> {
    match read(&[block(9, 9, lines)]) {
        Err(ReadError::Layer(fault)) => Some(fault),
        other => other.map(|_| None).unwrap(),
    }
}

#[test]
fn writing_from_the_right_is_read_from_the_right() {
    let hebrew = "המכתב הגיע (בבוקר) אל העיר.";
    let by_shape = "המכתב הגיע )בבוקר( אל העיר.";
    let cut = |word: &str| Vec::from_iter(word.chars().map(String::from)).join("|");
    let letter_by_letter = Vec::from_iter(reversed(hebrew).split(' ').map(cut)).join(" ");

    for shown in [reversed(hebrew), reversed(by_shape), letter_by_letter] {
        assert_eq!(line(&shown), hebrew);
    }
    assert_eq!(line(&reversed("ﻛﺘﺐ ﻟﻪ ﺳﻼم")), "كتب له سلام");
}

#[test]
fn letters_that_were_listed_upside_down_are_read_the_right_way() {
    assert_eq!(line("ש|ל|ו|ם ל|כ|ם"), "שלום לכם");
}

#[test]
fn figures_and_latin_words_keep_their_own_order_among_it() {
    let shown = format!(
        ".New York {} ,1948 {}",
        reversed("נשלח אל"),
        reversed("בשנת")
    );
    assert_eq!(line(&shown), "בשנת 1948, נשלח אל New York.");

    let shown = format!("The words {} mean peace.", reversed("שלום עליכם"));
    assert_eq!(line(&shown), "The words שלום עליכם mean peace.");
}

#[test]
fn a_vowel_follows_its_letter_whichever_was_drawn_first() {
    let word = "\u{643}\u{64e}\u{62a}\u{650}\u{628}\u{64f}";

    assert_eq!(line(&reversed(word)), word);
    assert_eq!(line("\u{628}\u{64f}|\u{62a}\u{650}\u{643}\u{64e}"), word);
}

#[test]
fn swapped_arabic_ligatures_are_mended_where_that_is_certain_and_warned_of() {
    let warning = |text: &str| {
        let listing = format!("<doc>{}</doc>", block(9, 9, &[&reversed(text)]));
        read_pdf_text(listing.as_bytes(), (900.0, 900.0))
            .unwrap()
            .unwrap()
            .warning
    };

    assert_eq!(line(&reversed("ال يكتب األصدقاء")), "لا يكتب الأصدقاء");
    assert!(warning("ال يكتب األصدقاء").is_some());
    assert_eq!(warning("لا يكتب الأصدقاء"), None);
}

const LANGUAGES: [&str; 8] = [
    "The ferry left the northern landing shortly after seven, with twelve passengers and a cart of barley on board, and was not seen again before the evening",
    "Prom odpłynął z północnej przystani krótko po siódmej, wioząc dwunastu pasażerów oraz wóz jęczmienia, i nikt go nie widział aż do późnego wieczora",
    "Lautta lähti pohjoiselta laiturilta vähän seitsemän jälkeen mukanaan kaksitoista matkustajaa ja ohrakuorma, eikä sitä nähty ennen iltaa",
    "Паром отошёл от северной пристани вскоре после семи, с двенадцатью пассажирами и возом ячменя, и до самого вечера его никто не видел",
    "Το πορθμείο έφυγε από τη βόρεια αποβάθρα λίγο μετά τις επτά, με δώδεκα επιβάτες και ένα κάρο κριθάρι, και δεν φάνηκε ως το βράδυ",
    "המעבורת יצאה מן המזח הצפוני מעט אחרי שבע ועליה שנים עשר נוסעים ועגלה של שעורים ואיש לא ראה אותה שוב עד שעות הערב המאוחרות",
    "غادرت العبارة الرصيف الشمالي بعد السابعة بقليل وعلى متنها اثنا عشر راكبا وعربة من الشعير ولم يرها أحد مرة أخرى حتى المساء",
    "渡船在七点过后不久离开北边的码头，船上有十二名乘客和一车大麦，直到晚上都没有人再看见它回来。",
];

#[test]
fn shifted_letters_are_told_from_language_in_any_script() {
    for text in LANGUAGES {
        assert_eq!(fault(&[text]), None, "{text}");
        for shift in [1, 3, -2] {
            let shifted = |it: char| match it.is_alphabetic() {
                true => char::from_u32((it as u32).wrapping_add_signed(shift)).unwrap(),
                false => it,
            };
            let shifted = String::from_iter(text.chars().map(shifted));
            assert_eq!(fault(&[&shifted]), Some(LayerFault::Scrambled), "{shifted}");
        }
    }
}

#[test]
fn figures_and_shelf_marks_are_not_taken_for_shifted_letters() {
    let accounts = [
        "1801 12,450.00 (3) 7/6 £4 xxvii",
        "1802 9,031.75 (8) 2/9 £5 xlix",
    ];
    let marks = ["MS Add. 4471 ff. 12v-19r; BL Harl. 982; TNA PROB 11/204; KB 27/1183 rot. 4d"];

    assert_eq!([fault(&accounts), fault(&marks)], [None; 2]);
}

#[test]
fn private_characters_are_a_fault_only_in_place_of_whole_words() {
    let private = "\u{f054}\u{f068}\u{f065} \u{f066}\u{f065}\u{f072} \u{f06c}\u{f065}\u{f066}";

    assert_eq!(
        fault(&["\u{fffd}\u{fffd}\u{fffd} \u{fffd}\u{fffd}."]),
        Some(LayerFault::Unmapped)
    );
    assert_eq!(fault(&[LANGUAGES[0], private]), Some(LayerFault::Unmapped));
    assert_eq!(
        fault(&["\u{f0b7} the \u{f001}rst ferry", "\u{f0b7} the last one"]),
        None
    );
}

#[test]
fn a_layer_over_another_is_a_fault_and_close_lines_are_not() {
    let lines = ["The ferry left at seven", "and came back at noon"];

    assert_eq!(
        read(&[block(9, 9, &lines), block(11, 11, &lines)]),
        Err(ReadError::Layer(LayerFault::Doubled))
    );
    assert!(read(&[block(9, 9, &lines[..1]), block(9, 18, &lines[..1])]).is_ok());
}

const PROSE: [[&str; 3]; 2] = [
    [
        "The ferry left the",
        "landing at seven with",
        "twelve people aboard.",
    ],
    [
        "It came back at",
        "noon with the mail",
        "and a cart of barley.",
    ],
];

#[test]
fn a_table_is_read_by_rows_and_prose_by_columns() {
    let page = [
        block(9, 9, &["Boats that crossed in the year of the flood"]),
        block(9, 40, &["Boat", "Heron", "Mary Ann"]),
        block(9, 120, &PROSE[0]),
        block(150, 40, &["Tons", "12", "40"]),
        block(250, 40, &["Master", "Ida Roe", "Tom Lee"]),
        block(200, 120, &PROSE[1]),
    ];

    let read = read(&page).unwrap();

    assert_eq!(
        read[1..10].join(" "),
        "Boat Tons Master Heron 12 Ida Roe Mary Ann 40 Tom Lee"
    );
    assert_eq!(read[10..], PROSE.concat());
}

#[test]
fn a_cell_of_several_lines_stays_whole() {
    let page = [
        block(9, 9, &["1801"]),
        block(9, 45, &["1802"]),
        block(9, 81, &["1803"]),
        block(
            60,
            9,
            &["The old bridge was carried off", "by the ice in March"],
        ),
        block(60, 45, &["Nothing"]),
        block(60, 81, &["A new one was built of stone"]),
        block(300, 9, &["Roe"]),
        block(300, 45, &["Lee"]),
        block(300, 81, &["Fox"]),
    ];

    assert_eq!(
        read(&page).unwrap().join("|"),
        "1801|The old bridge was carried off|by the ice in March|Roe|1802|Nothing|Lee|1803|A new one was built of stone|Fox"
    );
}

#[test]
fn a_table_in_one_column_of_prose_leaves_the_other_alone() {
    let other = [PROSE[1], PROSE[0], PROSE[1]].concat();
    let page = [
        block(9, 9, &PROSE[0]),
        block(9, 65, &["Oats", "Rye", "Peas"]),
        block(80, 65, &["12", "7", "30"]),
        block(200, 9, &other),
    ];

    assert_eq!(
        read(&page).unwrap(),
        [
            &PROSE[0][..],
            &["Oats", "12", "Rye", "7", "Peas", "30"],
            &other
        ]
        .concat()
    );
}

#[test]
fn a_list_beside_a_paragraph_is_no_table() {
    let list = ["Heron", "Mary Ann", "Swift"];

    assert_eq!(
        read(&[block(9, 9, &list), block(200, 9, &PROSE[0])]).unwrap(),
        [list, PROSE[0]].concat()
    );
}

#[test]
fn a_table_from_the_right_starts_each_row_there() {
    let column =
        |left, cells: [&str; 3]| block(left, 9, &cells.map(reversed).each_ref().map(|it| &**it));
    let page = [
        column(200, ["שם", "דוד", "רות"]),
        column(9, ["עיר", "יפו", "עכו"]),
    ];

    assert_eq!(read(&page).unwrap().join(" "), "שם עיר דוד יפו רות עכו");
}

#[test]
fn a_table_has_a_grid_that_keeps_its_empty_cells() {
    let page = [
        block(9, 40, &["Boat", "Heron", "Mary Ann", "Swift"]),
        block(150, 40, &["Tons", "12"]),
        block(150, 82, &["40"]),
        block(250, 40, &["Master", "Ida Roe", "Tom Lee", "Eva Fox"]),
    ];
    let listing = format!("<doc>{}</doc>", page.concat());
    let text = read_pdf_text(listing.as_bytes(), (900.0, 900.0));

    let mut rows = Rows::default();
    rows.add("1", &text.unwrap().unwrap().page.layout).unwrap();

    assert_eq!(
        Vec::from_iter(rows.finish().iter().map(|row| row.join("|"))),
        [
            "1|Boat|Tons|Master",
            "1|Heron|12|Ida Roe",
            "1|Mary Ann||Tom Lee",
            "1|Swift|40|Eva Fox"
        ]
    );
}
