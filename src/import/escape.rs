//! Makes text from a file safe to print.

/// The text with its control characters spelled out, so that a terminal does not obey them.
/// Errors and warnings are escaped already. Use this for other text from a file, such as a node's name.
///
/// ```
/// assert_eq!(occlux::import::escaped("door\x1b[2J\n"), r"door\u{1b}[2J\n");
/// ```
pub fn escaped(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for c in text.chars() {
        // These break lines, or change the direction of what follows.
        if c.is_control()
            || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        {
            plain.extend(c.escape_default());
        } else {
            plain.push(c);
        }
    }
    plain
}
