//! Reverse deltas for history: what it takes to get an older stored page back from the next newer one.
//!
//! A delta is lines of text. `=<first line> <count>` copies lines of the newer page, and `+<line>` adds one. It starts
//! with a CRC-32 of the older page, so that applying it to the wrong revision fails instead of inventing a page.

use std::collections::HashMap;

use super::PageError;

fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', bytes)
        .map(|at| at + 1)
        .chain((!bytes.ends_with(b"\n")).then_some(bytes.len()));
    ends.map(move |end| &bytes[std::mem::replace(&mut start, end)..end])
        .filter(|line| !line.is_empty())
}

fn checksum(page: &[u8]) -> String {
    format!("{:08x}\n", crc32fast::hash(page))
}

/// Both pages are as [`super::Page::to_stored`] gave them.
pub fn between(newer: &[u8], older: &[u8]) -> Vec<u8> {
    // A line starts with its annotation's key, so hashing that start is enough to find it.
    let (source, start) = (lines(newer).collect::<Vec<_>>(), |line| {
        <[u8]>::get(line, ..32).unwrap_or(line)
    });
    let places: HashMap<_, _> = source
        .iter()
        .enumerate()
        .map(|(at, line)| (start(line), at))
        .collect();
    let mut delta = checksum(older).into_bytes();
    let mut wanted = lines(older)
        .map(|line| {
            (
                line,
                places
                    .get(start(line))
                    .copied()
                    .filter(|&at| source[at] == line),
            )
        })
        .peekable();
    while let Some((line, place)) = wanted.next() {
        if let Some(first) = place {
            let mut count = 1;
            while wanted
                .next_if(|&(_, place)| place == Some(first + count))
                .is_some()
            {
                count += 1;
            }
            delta.extend(format!("={first} {count}\n").bytes());
        } else {
            delta.push(b'+');
            delta.extend(line);
        }
    }
    delta
}

/// The older page.
pub fn apply(newer: &[u8], delta: &[u8]) -> Result<Vec<u8>, PageError> {
    let rebuild = || {
        let source: Vec<_> = lines(newer).collect();
        let mut older = Vec::with_capacity(newer.len());
        let mut steps = lines(delta);
        let expected = steps.next()?;
        for step in steps {
            if let Some(line) = step.strip_prefix(b"+") {
                older.extend_from_slice(line);
            } else {
                let (first, count) = str::from_utf8(step)
                    .ok()?
                    .strip_prefix('=')?
                    .trim_end()
                    .split_once(' ')?;
                let copied = source
                    .get(first.parse::<usize>().ok()?..)?
                    .get(..count.parse().ok()?)?;
                copied.iter().for_each(|line| older.extend_from_slice(line));
            }
        }
        (checksum(&older).as_bytes() == expected).then_some(older)
    };
    rebuild().ok_or(PageError::Corrupt)
}
