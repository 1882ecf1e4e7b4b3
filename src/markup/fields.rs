//! Splits a row of numbers, as people type it and as spreadsheets export it.

#[derive(Debug, thiserror::Error)]
#[error("\"{0}\" may be two numbers or one with a decimal comma: {ADVICE}")]
pub(crate) struct AmbiguousComma(String);

/// Splits a line where `separates` says, except between double quotes.
pub(crate) fn split(line: &str, separates: impl Fn(char) -> bool) -> impl Iterator<Item = &str> {
    let mut in_quotes = false;
    line.split(move |c| {
        in_quotes ^= c == '"';
        !in_quotes && separates(c)
    })
}

/// A cell without its quotes and padding.
pub(crate) fn bare(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || "\"'\u{feff}\u{200b}".contains(c))
}

/// The fields of a row that should have at least `least`. Where other separators already give that
/// many, a comma between digits is left in its field as part of the number.
pub(crate) fn fields(line: &str, least: usize) -> Result<Vec<&str>, AmbiguousComma> {
    let groups: Vec<&str> = split(line, |c| c.is_whitespace() || ";|()[]".contains(c))
        .map(|group| group.trim_matches(','))
        .filter(|group| !bare(group).is_empty())
        .collect();
    if groups.len() >= least {
        return Ok(groups.into_iter().map(bare).collect());
    }
    let parts = |group| split(group, |c| c == ',').map(bare).filter(|part| !part.is_empty());
    // In "1,5 2,5 3,5" the commas may part six numbers or mark the decimals of three.
    if let Some(pair) =
        groups.iter().find(|&&group| groups.len() > 1 && !group.contains('.') && parts(group).count() == 2)
    {
        return Err(AmbiguousComma(pair.chars().take(120).collect()));
    }
    Ok(groups.into_iter().flat_map(parts).collect())
}

pub(crate) const ADVICE: &str = "write decimals with a point and no thousands separator";
