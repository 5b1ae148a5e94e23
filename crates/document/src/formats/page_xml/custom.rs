//! The `custom` attribute as Transkribus and eScriptorium use it: `readingOrder {index:0;} structure {type:heading;}`.

pub(super) fn value(custom: &str, group: &str, key: &str) -> Option<String> {
    let (_, pairs) = custom
        .split('}')
        .filter_map(|part| part.split_once('{'))
        .find(|(name, _)| name.trim() == group)?;
    let (_, value) = pairs
        .split(';')
        .filter_map(|pair| pair.split_once(':'))
        .find(|(name, _)| name.trim() == key)?;
    let mut parts = value.trim().split("\\u");
    let mut plain = parts.next()?.to_owned();
    for part in parts {
        let escaped =
            |(digits, rest)| Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest));
        match part.split_at_checked(4).and_then(escaped) {
            Some((character, rest)) => plain.extend([character].into_iter().chain(rest.chars())),
            None => plain.extend(["\\u", part]),
        }
    }
    Some(plain)
}

pub(super) fn escape(value: &str) -> String {
    let escape = |character| match character {
        ' ' | ';' | '{' | '}' | '\\' => format!("\\u{:04x}", u32::from(character)),
        _ => String::from(character),
    };
    value.chars().map(escape).collect()
}
