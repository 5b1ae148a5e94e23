/// Someone else's text as a name: on one line, and short. `None` if it is blank.
pub(super) fn label(text: &str) -> Option<String> {
    let label: String = text
        .replace(char::is_control, " ")
        .trim()
        .chars()
        .take(255)
        .collect();
    (!label.is_empty()).then_some(label)
}
