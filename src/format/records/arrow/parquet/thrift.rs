//! The little of Thrift's compact protocol that it takes to know a Parquet file's limits in time.
//! The parquet crate keeps its own parser private, and builds a schema by recursion.

const INTEGER: u8 = 5;
const LIST: u8 = 9;
const STRUCT: u8 = 12;

/// No structure that Parquet defines is nested deeper.
const DEEPEST_STRUCT: usize = 16;

/// What a footer says before it is decoded.
#[derive(Default)]
pub(super) struct Outline {
    /// Of its schema.
    pub(super) depth: usize,
    pub(super) is_encrypted: bool,
}

pub(super) fn outline(footer: &[u8]) -> Option<Outline> {
    const SCHEMA: i64 = 2;
    const ENCRYPTION_ALGORITHM: i64 = 8;
    let mut outline = Outline::default();
    Thrift(footer).each_field(|thrift, id, kind| {
        outline.is_encrypted |= id == ENCRYPTION_ALGORITHM;
        match id {
            SCHEMA => outline.depth = outline.depth.max(thrift.depth_of_schema()?),
            _ => thrift.skip(kind, 0)?,
        }
        Some(())
    })?;
    Some(outline)
}

/// A page's size and its stored size, which follow its type at the start of its header.
pub(super) fn page_sizes(header: &[u8]) -> Option<[u64; 2]> {
    const NEXT_INTEGER: u8 = 1 << 4 | INTEGER;
    let mut thrift = Thrift(header);
    let [_, claimed, stored] = [(); 3].map(|()| {
        thrift.byte().filter(|&byte| byte == NEXT_INTEGER)?;
        Some(thrift.signed()?.unsigned_abs())
    });
    Some([claimed?, stored?])
}

/// The bytes that are still to be read.
struct Thrift<'b>(&'b [u8]);

impl Thrift<'_> {
    fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    fn unsigned(&mut self) -> Option<u64> {
        let last = self.0.iter().take(10).position(u8::is_ascii)?;
        let bytes = self.0.split_off(..=last)?.iter();
        Some(bytes.rfold(0, |number, byte| number << 7 | u64::from(byte & 0x7f)))
    }

    /// The lowest bit is the sign.
    fn signed(&mut self) -> Option<i64> {
        let bits = self.unsigned()?;
        Some((bits >> 1).cast_signed() ^ -(bits & 1).cast_signed())
    }

    /// Gives `read` the id and the type of each field of a struct.
    fn each_field(&mut self, mut read: impl FnMut(&mut Self, i64, u8) -> Option<()>) -> Option<()> {
        let mut id: i64 = 0;
        while let header @ 1.. = self.byte()? {
            id = match header >> 4 {
                0 => self.signed()?,
                step => id.checked_add(step.into())?,
            };
            read(self, id, header & 15)?;
        }
        Some(())
    }

    /// The length of a list, and the type of its items.
    fn list(&mut self) -> Option<(u64, u8)> {
        match self.byte()? {
            header @ ..0xf0 => Some(((header >> 4).into(), header & 15)),
            header => Some((self.unsigned()?, header & 15)),
        }
    }

    fn skip(&mut self, kind: u8, depth: usize) -> Option<()> {
        let length = match kind {
            _ if depth > DEEPEST_STRUCT => return None,
            // A field's type says whether it is true.
            1 | 2 => 0,
            3 => 1,
            4..=6 => self.unsigned().map(|_| 0)?,
            7 => 8,
            8 => self.unsigned()?.try_into().ok()?,
            LIST => {
                let (length, kind) = self.list()?;
                // In a list, a boolean takes a byte.
                return (0..length).try_for_each(|_| self.skip(kind.max(3), depth + 1));
            }
            STRUCT => return self.each_field(|thrift, _, kind| thrift.skip(kind, depth + 1)),
            _ => return None,
        };
        self.0.split_off(..length).map(drop)
    }

    /// A schema is a list of columns, depth first, each with its number of children.
    fn depth_of_schema(&mut self) -> Option<usize> {
        const CHILDREN: i64 = 5;
        let mut children_left: Vec<i64> = Vec::new();
        let mut depth = 0;
        for _ in 0..self.list()?.0 {
            while children_left.pop_if(|left| *left == 0).is_some() {}
            if let Some(left) = children_left.last_mut() {
                *left -= 1;
            }
            depth = depth.max(children_left.len());
            self.each_field(|thrift, id, kind| match id {
                CHILDREN => thrift
                    .signed()
                    .map(|children| children_left.push(children.max(0))),
                _ => thrift.skip(kind, 0),
            })?;
        }
        Some(depth)
    }
}
