//! Reads what it takes to refuse a Parquet file in time. The parquet crate builds a schema by
//! recursion however deep it is, and allocates whatever a page's header claims.

use thrift::Result;
use thrift::protocol::{TCompactInputProtocol, TInputProtocol, TType};

type Thrift<'b> = TCompactInputProtocol<&'b [u8]>;

/// What a footer says before it is decoded.
#[derive(Default)]
pub(super) struct Outline {
    /// Of its schema.
    pub(super) depth: usize,
    pub(super) is_encrypted: bool,
}

pub(super) fn outline(footer: &[u8]) -> Result<Outline> {
    const SCHEMA: i16 = 2;
    const ENCRYPTION_ALGORITHM: i16 = 8;
    let mut outline = Outline::default();
    each_field(&mut Thrift::new(footer), |thrift, id, kind| {
        outline.is_encrypted |= id == ENCRYPTION_ALGORITHM;
        match id {
            SCHEMA => outline.depth = outline.depth.max(depth_of_schema(thrift)?),
            _ => thrift.skip(kind)?,
        }
        Ok(())
    })?;
    Ok(outline)
}

/// A page's size and its stored size, which follow its type at the start of its header.
pub(super) fn page_sizes(header: &[u8]) -> Result<[u64; 2]> {
    let mut thrift = Thrift::new(header);
    thrift.read_struct_begin()?;
    let [_, claimed, stored] = [(); 3].map(|()| {
        thrift.read_field_begin()?;
        thrift.read_i32()
    });
    Ok([claimed?, stored?].map(|size| size.unsigned_abs().into()))
}

/// Gives `read` the id and the type of each field of a struct.
fn each_field(
    thrift: &mut Thrift<'_>,
    mut read: impl FnMut(&mut Thrift<'_>, i16, TType) -> Result<()>,
) -> Result<()> {
    thrift.read_struct_begin()?;
    while let field = thrift.read_field_begin()?
        && let Some(id) = field.id
    {
        read(thrift, id, field.field_type)?;
    }
    thrift.read_struct_end()
}

/// A schema is a list of columns, depth first, each with its number of children.
fn depth_of_schema(thrift: &mut Thrift<'_>) -> Result<usize> {
    const CHILDREN: i16 = 5;
    let mut children_left = Vec::new();
    let mut depth = 0;
    for _ in 0..thrift.read_list_begin()?.size {
        while children_left.pop_if(|left| *left <= 0).is_some() {}
        if let Some(left) = children_left.last_mut() {
            *left -= 1;
        }
        depth = depth.max(children_left.len());
        each_field(thrift, |thrift, id, kind| match id {
            CHILDREN => thrift.read_i32().map(|count| children_left.push(count)),
            _ => thrift.skip(kind),
        })?;
    }
    Ok(depth)
}
