//! Spelling a word the way that it is compared.

use unicode_normalization::UnicodeNormalization;

use super::mufi;

/// A longer word is compared by its start.
const WORD_BYTES: usize = 100;
/// The letters that U+0363 to U+036F set above another.
const LETTERS_ABOVE: &[u8; 13] = b"aeioucdhmrtvx";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Spelling {
    /// Without case, accents, vowel points, ligatures or old letter forms.
    pub plain: String,
    /// With its umlauts and the like written out, as `mueller`, where it has any.
    written_out: Option<String>,
}

impl Spelling {
    pub fn of(word: &str) -> Self {
        if word.is_ascii() {
            return Self::new(word.to_ascii_lowercase(), None);
        }
        let mut letters = String::with_capacity(word.len());
        for letter in word.chars() {
            match mufi::letters(letter) {
                Some(standard) => letters.push_str(standard),
                None => letters.push(letter),
            }
        }
        let (mut plain, mut long) = (String::new(), String::new());
        for letter in letters.nfkd().flat_map(char::to_lowercase) {
            let mut buffer = [0; 4];
            let common = common_form(letter).unwrap_or(digit(letter).encode_utf8(&mut buffer));
            long.push_str(common);
            long.extend(match letter {
                '\u{308}' if plain.ends_with(['a', 'o', 'u']) => Some('e'),
                '\u{30a}' if plain.ends_with('a') => Some('a'),
                '\u{363}'..='\u{36f}' => Some(LETTERS_ABOVE[letter as usize - 0x363].into()),
                'ø' => Some('e'),
                _ => None,
            });
            plain.push_str(common);
        }
        let written_out = (long != plain).then(|| long.nfc().collect());
        Self::new(plain.nfc().collect(), written_out)
    }

    fn new(plain: String, written_out: Option<String>) -> Self {
        let clipped = |mut word: String| {
            word.truncate(word.floor_char_boundary(WORD_BYTES));
            word
        };
        Self {
            plain: clipped(plain),
            written_out: written_out.map(clipped),
        }
    }

    pub fn followed_by(&self, next: &Self) -> Self {
        let long = [self, next].map(|it| it.written_out.as_deref().unwrap_or(&it.plain));
        let differs = self.written_out.is_some() || next.written_out.is_some();
        Self::new(
            [&*self.plain, &next.plain].concat(),
            differs.then(|| long.concat()),
        )
    }

    /// Two words match when they share one of these.
    pub fn forms(&self) -> impl Iterator<Item = &str> + Clone {
        std::iter::once(&*self.plain).chain(self.written_out.as_deref())
    }
}

/// Without case, accents, vowel points, ligatures or old letter forms.
pub fn fold(text: &str) -> String {
    Spelling::of(text).plain
}

/// What a reader types for a small letter or a mark that Unicode does not take apart.
fn common_form(letter: char) -> Option<&'static str> {
    Some(match letter {
        // Other marks, such as the vowels of Indic scripts, make a different word.
        '\u{300}'..='\u{36f}'
        | '\u{483}'..='\u{487}'
        | '\u{591}'..='\u{5c7}'
        | '\u{610}'..='\u{61a}'
        | '\u{64b}'..='\u{65f}'
        | '\u{670}'
        | '\u{6d6}'..='\u{6ed}'
        | '\u{730}'..='\u{74a}'
        | '\u{1ab0}'..='\u{1aff}'
        | '\u{1dc0}'..='\u{1dff}'
        | '\u{fe00}'..='\u{fe2f}'
        | '\u{e0100}'..='\u{e01ef}' => "",
        '\u{640}' | '\u{200c}' | '\u{200d}' | 'ʼ' | 'ʾ' => "",
        _ if is_unseen(letter) => "",
        'ß' => "ss",
        'æ' => "ae",
        'œ' => "oe",
        'þ' => "th",
        'ꜳ' => "aa",
        'ꜵ' => "ao",
        'ꜷ' => "au",
        'ꜹ' | 'ꜻ' => "av",
        'ꜽ' => "ay",
        'ꝏ' => "oo",
        'ꜩ' => "tz",
        'ᵫ' => "ue",
        'ꝡ' => "vy",
        'đ' | 'ð' | 'ꝺ' => "d",
        'ꝼ' => "f",
        'ᵹ' => "g",
        'ħ' => "h",
        'ı' => "i",
        'ȷ' => "j",
        'ł' => "l",
        'ø' => "o",
        'ꝛ' | 'ꞃ' => "r",
        'ꞅ' | 'ẜ' | 'ẝ' => "s",
        'ŧ' | 'ꞇ' => "t",
        'ƿ' => "w",
        'ʒ' => "z",
        'ς' => "σ",
        'ѣ' => "е",
        'ѳ' => "ф",
        'ѵ' => "и",
        'װ' => "וו",
        'ױ' => "וי",
        'ײ' => "יי",
        // Arabic, Persian and Urdu keyboards give other characters for what is one letter on the page.
        '\u{671}' => "\u{627}",
        '\u{6a9}' | '\u{6aa}' => "\u{643}",
        '\u{649}' | '\u{6cc}' => "\u{64a}",
        '\u{629}' | '\u{6be}' | '\u{6c1}' | '\u{6c3}' | '\u{6d5}' => "\u{647}",
        _ => return None,
    })
}

/// The Arabic, Persian and Indic digits as 0 to 9, and any other character as it is.
fn digit(character: char) -> char {
    let code = u32::from(character);
    let value = match code {
        0x660..=0x669 | 0x6f0..=0x6f9 => code % 16,
        0x900..=0xdff if (0x66..=0x6f).contains(&(code % 0x80)) => code % 0x80 - 0x66,
        _ => return character,
    };
    char::from_digit(value, 10).unwrap_or(character)
}

/// A soft hyphen, a word joiner or a mark of direction.
pub fn is_unseen(character: char) -> bool {
    matches!(character, '\u{ad}' | '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}
