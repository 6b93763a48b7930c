//! Tells what a file is from its first bytes.

use std::ops::Range;

use super::Binary;
use super::codec::Codec;

/// A tar archive is made of blocks of this size, and starts with a header in one.
pub(super) const TAR_BLOCK: usize = 512;
const TAR_CHECKSUM: Range<usize> = 148..156;
const TAR_MAGIC: Range<usize> = 257..263;

/// The control characters of text: white space, DOS's end of file and a terminal's escape.
const TEXT_CONTROLS: &[u8] = b"\t\n\x0b\x0c\r\x1a\x1b";
/// Every binary format below has some other control character among this many first bytes.
const BINARY_REACH: usize = 512;

const PICKLE: &str = "this is a Python pickle, which is never loaded because that can run code; \
    if you trust it, load it in Python and save it with `numpy.save` or `DataFrame.to_csv`";
pub(super) const PYTORCH: &str = "this is a PyTorch file, which is not read; convert a tensor \
    with `numpy.save('out.npy', torch.load(FILE, weights_only=True).numpy())`";
const LZ4: &str = "this is lz4 data, which is not read; pipe it in with `lz4 -dc FILE`";
const R_DATA: &str = "this is R data, which is not read; save it with `write.csv`";
const ACCESS: &str =
    "this is an Access database, which is not read; convert it with `mdb-export FILE TABLE`";

/// Formats that may hold puzzles but are not read: where the magic bytes are, what they are, and
/// what to tell the user. The first that fits wins.
const UNSUPPORTED: &[(usize, &[u8], &str)] = &[
    (
        0,
        b"SQLite format 3\0",
        "this is an SQLite database, which is not read; convert it with \
         `sqlite3 -csv -header FILE 'select * from TABLE'`",
    ),
    (
        8,
        b"DUCK",
        "this is a DuckDB database, which is not read; convert it with \
         `duckdb -csv FILE 'from TABLE'`",
    ),
    (4, b"Standard Jet DB", ACCESS),
    (4, b"Standard ACE DB", ACCESS),
    (0, b"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46", PYTORCH),
    (
        4,
        b"\0\0\0\0{\"",
        "this is a safetensors file, which is not read; convert it with \
         `numpy.savez('out.npz', **safetensors.numpy.load_file(FILE))`",
    ),
    (0, b"]q\0", PICKLE),
    (0, b"}q\0", PICKLE),
    (0, b"\x80\x02", PICKLE),
    (0, b"\x80\x03", PICKLE),
    (0, b"\x80\x04", PICKLE),
    (0, b"\x80\x05", PICKLE),
    (
        0,
        b"\x89HDF\r\n\x1a\n",
        "this is an HDF5 file, which is not read; convert it with \
         `numpy.save('out.npy', h5py.File(FILE)[NAME])`",
    ),
    (
        0,
        b"MATLAB ",
        "this is a MATLAB file, which is not read; save it with `writematrix`",
    ),
    (
        0,
        b"FEA1",
        "this is Feather version 1, which is not read; convert it with \
         `pandas.read_feather(FILE).to_parquet('out.parquet')`",
    ),
    (
        0,
        b"ORC",
        "this is an ORC table, which is not read; convert it with \
         `pandas.read_orc(FILE).to_parquet('out.parquet')`",
    ),
    (
        0,
        b"Obj\x01",
        "this is an Avro file, which is not read; pipe it in with `fastavro FILE`",
    ),
    (0, b"PARE", "this is encrypted Parquet, which is not read"),
    (0, b"RDX2\n", R_DATA),
    (0, b"RDX3\n", R_DATA),
    (0, b"X\n\0\0\0", R_DATA),
    (
        0,
        b"7z\xbc\xaf\x27\x1c",
        "this is a 7z archive, which is not read; unpack it with `7z x FILE`",
    ),
    (
        0,
        b"Rar!\x1a\x07",
        "this is a rar archive, which is not read; unpack it with `unrar x FILE`",
    ),
    (0, b"\x04\x22\x4d\x18", LZ4),
    (0, b"\x02\x21\x4c\x18", LZ4),
    (
        0,
        b"\x5d\0\0",
        "this is lzma data, which is not read; pipe it in with `xz -dc FILE`",
    ),
    (
        0,
        b"LZIP\x01",
        "this is lzip data, which is not read; pipe it in with `lzip -dc FILE`",
    ),
    (
        0,
        b"\x1f\x9d",
        "this is data from `compress`, which is not read; pipe it in with `gzip -dc FILE`",
    ),
    (
        0,
        b"\xff\x06\0\0sNaPpY",
        "this is Snappy data, which is not read; decompress it first",
    ),
];

/// How a list or a dictionary starts in pickle's oldest protocol, which is text.
const TEXT_PICKLES: [&[u8]; 4] = [b"(lp0\n", b"(lp1\n", b"(dp0\n", b"(dp1\n"];

/// What the first bytes of a file show it to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Signature {
    /// Text, or anything else that is not known here.
    None,
    Utf16,
    Compressed(Codec),
    Zip,
    Tar,
    /// The container of xls, and of other files that hold no workbook.
    Ole,
    Binary(Binary),
    /// A format that is not read, with the message for it.
    Unsupported(&'static str),
}

impl Signature {
    pub(super) fn of(start: &[u8]) -> Self {
        // A tar archive starts with a member's name, which can be like any magic bytes.
        if is_tar(start) {
            return Self::Tar;
        }
        if start.starts_with(b"\xff\xfe") || start.starts_with(b"\xfe\xff") {
            return Self::Utf16;
        }
        if TEXT_PICKLES.iter().any(|magic| start.starts_with(magic)) {
            return Self::Unsupported(PICKLE);
        }
        // Some magic bytes are letters, with which a text file may start too.
        match Self::of_binary(start) {
            Some(signature) if start.iter().take(BINARY_REACH).any(is_foreign_to_text) => signature,
            _ => Self::None,
        }
    }

    fn of_binary(start: &[u8]) -> Option<Self> {
        let signature = match start {
            [0x1f, 0x8b, ..] => Self::Compressed(Codec::Gzip),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Self::Compressed(Codec::Zstd),
            // A skippable frame, with which pzstd starts.
            [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Self::Compressed(Codec::Zstd),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Self::Compressed(Codec::Bzip2),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Self::Compressed(Codec::Xz),
            // A member, the end of an empty archive, or the mark of an archive in parts.
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] | [b'P', b'K', 7, 8, ..] => Self::Zip,
            [0xd0, 0xcf, 0x11, 0xe0, ..] => Self::Ole,
            [b'P', b'A', b'R', b'1', ..] => Self::Binary(Binary::Parquet),
            [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Self::Binary(Binary::Npy),
            _ if start.starts_with(b"ARROW1") || is_arrow_stream(start) => {
                Self::Binary(Binary::Arrow)
            }
            _ => Self::Unsupported(unsupported_format(start)?),
        };
        Some(signature)
    }
}

fn is_foreign_to_text(byte: &u8) -> bool {
    byte.is_ascii_control() && !TEXT_CONTROLS.contains(byte)
}

fn unsupported_format(start: &[u8]) -> Option<&'static str> {
    for &(offset, magic, message) in UNSUPPORTED {
        if start.get(offset..offset + magic.len()) == Some(magic) {
            return Some(message);
        }
    }
    None
}

/// A stream has no magic bytes. It starts with a marker, the length of its schema, and the position
/// of the schema's root within that length.
fn is_arrow_stream(start: &[u8]) -> bool {
    match start.as_chunks::<4>().0 {
        [[0xff, 0xff, 0xff, 0xff], length, root, ..] => {
            (1..i32::from_le_bytes(*length)).contains(&i32::from_le_bytes(*root))
        }
        // Before Arrow 0.15 there was no marker. The root and the size of its table then tell.
        [[_, _, _, 0], [16, 0, 0, 0], [0, 0, 10, 0], ..] => true,
        _ => false,
    }
}

/// The oldest headers, and GNU tar's labels, have no magic bytes and are known by their checksum.
fn is_tar(start: &[u8]) -> bool {
    let Some(magic) = start.get(TAR_MAGIC) else {
        return false;
    };
    // The fields before the magic bytes are padded with zeros, which text never has.
    if !start[..TAR_MAGIC.start].contains(&0) {
        return false;
    }
    matches!(magic, b"ustar\0" | b"ustar ") || start.first_chunk().is_some_and(has_tar_checksum)
}

/// The checksum is the sum of the header's bytes, with spaces in place of itself, in octal.
pub(super) fn has_tar_checksum(header: &[u8; TAR_BLOCK]) -> bool {
    let mut blanked = *header;
    blanked[TAR_CHECKSUM].fill(b' ');
    let sum: u32 = blanked.into_iter().map(u32::from).sum();
    let field = String::from_utf8_lossy(&header[TAR_CHECKSUM]);
    u32::from_str_radix(field.trim_matches([' ', '\0']), 8) == Ok(sum)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_starts_like_a_binary_format_is_text() {
        let starts = [
            "PAR1",
            "PARE",
            "BZh9",
            "ARROW1",
            "FEA1",
            "ORC",
            "MATLAB ",
            "a rubberDUCK",
        ];
        for start in starts {
            let text = format!("{start}\t53..7....6..195\r\n\x1a").repeat(40);
            assert_eq!(Signature::of(text.as_bytes()), Signature::None, "{start}");
        }
        let ustar = format!(
            "{}ustar {}",
            "#".repeat(TAR_MAGIC.start),
            "#".repeat(TAR_BLOCK)
        );
        assert_eq!(Signature::of(ustar.as_bytes()), Signature::None);
    }

    #[test]
    fn filler_is_no_format() {
        for byte in [0, 0xff] {
            assert_eq!(Signature::of(&[byte; 2000]), Signature::None);
        }
    }

    #[test]
    fn each_unsupported_format_gets_its_own_message() {
        for &(offset, magic, message) in UNSUPPORTED {
            let start = [&vec![1; offset], magic, &[1; 20]].concat();
            assert_eq!(Signature::of(&start), Signature::Unsupported(message));
        }
    }
}
