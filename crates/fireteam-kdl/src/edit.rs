//! Changes a few characters of a file, and keeps every other byte: its comments, its encoding and its line ends.

use std::ops::Range;

use crate::Source;

/// Whether a character is one of those by which places in the text are found in the file. Decoding neither adds nor drops any.
fn is_landmark(unit: u32) -> bool {
    unit < 0x80 && unit != u32::from(b'\r') && unit != u32::from(b'\n')
}

impl Source {
    /// The `bytes` that this was read from, with a range of its text replaced. That range must hold some ASCII characters
    /// of one line, and nothing else.
    pub fn splice(&self, bytes: &[u8], range: Range<usize>, new: &str) -> Vec<u8> {
        let encoding = encoding_rs::Encoding::for_bom(bytes).map_or(encoding_rs::UTF_8, |(encoding, _)| encoding);
        let is_big_endian = encoding == encoding_rs::UTF_16BE;
        let width = if encoding == encoding_rs::UTF_8 { 1 } else { 2 };
        let value = |unit: &[u8]| match *unit {
            [first, second] if is_big_endian => u32::from(u16::from_be_bytes([first, second])),
            [first, second] => u32::from(u16::from_le_bytes([first, second])),
            _ => u32::from(unit[0]),
        };
        let units = || bytes.chunks_exact(width).map(value);

        let before = self.text()[..range.start].chars().filter(|c| is_landmark(u32::from(*c))).count();
        let mut landmarks = units().enumerate().filter(|(_, unit)| is_landmark(*unit));
        let start = landmarks.nth(before).map_or(bytes.len(), |(at, _)| at * width);
        let end = bytes.len().min(start + range.len() * width);

        let has_returns = units().any(|unit| unit == u32::from(b'\r'));
        let new = if has_returns { new.replace('\n', "\r\n") } else { new.to_owned() };
        let encoded = match width {
            1 => new.into_bytes(),
            _ => new.encode_utf16().flat_map(if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes }).collect(),
        };
        [&bytes[..start], &encoded, &bytes[end..]].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_splice_keeps_the_encoding_the_line_ends_and_bytes_that_are_not_text() {
        let encodings: [fn(&str) -> Vec<u8>; 5] = [
            |text| text.into(),
            |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
            |text| text.chars().map(|c| c as u8).collect(),
            |text| {
                format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect()
            },
            |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ];
        for encode in encodings {
            let bytes = encode("// café\n\na x=10 // señor\n");
            let source = Source::new("a", &bytes).unwrap();
            let at = source.text().find("10").unwrap();
            assert_eq!(source.splice(&bytes, at..at + 2, "2.5\nb"), encode("// café\n\na x=2.5\nb // señor\n"));
        }
    }
}
