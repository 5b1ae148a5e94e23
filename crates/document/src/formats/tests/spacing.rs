use super::*;
use crate::formats::{Format, Source};

/// The line as ALTO, hOCR and PAGE give it, when each has the words between `|` and spaces, and a space's box is 20 wide.
fn read_as_words(line: &str) -> [String; 3] {
    let [mut alto, mut hocr, mut page] = [const { String::new() }; 3];
    let mut x = 0;
    for piece in line.split_inclusive(['|', ' ']) {
        let (word, right) = (piece.trim_end_matches(['|', ' ']), x + 50);
        alto += &format!("<String CONTENT='{word}' HPOS='{x}' VPOS='0' WIDTH='50' HEIGHT='40'/>");
        hocr += &format!("<span class='ocrx_word' title='bbox {x} 0 {right} 40'>{word}</span>");
        page += &format!(
            "<Word><Coords points='{x},0 {right},40'/><TextEquiv><Unicode>{word}</Unicode></TextEquiv></Word>"
        );
        x = right;
        if piece.ends_with(' ') {
            alto += "<SP/>";
            hocr += "\n  ";
            x += 20;
        }
    }
    [
        format!("<alto><Layout><Page WIDTH='900' HEIGHT='90'><TextBlock><TextLine>{alto}</TextLine></TextBlock></Page></Layout></alto>"),
        format!("<div class='ocr_page' title='bbox 0 0 900 90'><span class='ocr_line'>{hocr}</span></div>"),
        format!("<PcGts><Page imageWidth='900' imageHeight='90'><TextRegion><TextLine>{page}</TextLine></TextRegion></Page></PcGts>"),
    ]
    .map(|file| {
        let source = Source {
            image: "",
            modified: "",
        };
        let export = Format::Alto.write(&layout(&file), source);
        assert_eq!(texts(&export), texts(&file));
        texts(&file).remove(0)
    })
}

#[test]
fn spaces_beside_han_and_thai_stay_as_written() {
    for line in [
        "the port 廣州 was closed",
        "both 廣州 上海 were shut today",
        "the port กรุงเทพ was closed",
        "เรือมาถึงแล้ว พ่อค้ารออยู่",
        "เรือ|มาถึง|แล้ว พ่อค้า|รออยู่",
    ] {
        assert_eq!(read_as_words(line), [(); 3].map(|()| line.replace('|', "")));
    }
}

#[test]
fn the_words_of_a_chinese_or_japanese_line_are_joined() {
    assert_eq!(
        read_as_words("東京 へ 3 回 行く 。"),
        ["東京へ3回行く。"; 3]
    );
}

#[test]
fn a_space_among_words_that_have_none_between_them_is_meant() {
    assert_eq!(
        read_as_words("港口|倉庫 船|未到")[..2],
        ["港口倉庫 船未到"; 2]
    );
}
