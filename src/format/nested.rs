//! Finds and replaces the leaves of a column: what is left when its lists, maps and structs are opened.

use std::sync::Arc;

use arrow_array::{ArrayRef, make_array};
use arrow_schema::{ArrowError, DataType, Field, FieldRef};

use super::arrays::item_of;

/// The fields directly within a type. A leaf has none.
fn inner_fields(data_type: &DataType) -> &[FieldRef] {
    match data_type {
        DataType::Struct(members) => members,
        DataType::Map(entries, _) => std::slice::from_ref(entries),
        _ => item_of(data_type).map_or(&[], std::slice::from_ref),
    }
}

fn with_inner_fields(field: &Field, inner: Vec<FieldRef>) -> Field {
    use DataType::*;

    let first = inner[0].clone();
    field.clone().with_data_type(match field.data_type() {
        List(_) => List(first),
        LargeList(_) => LargeList(first),
        ListView(_) => ListView(first),
        LargeListView(_) => LargeListView(first),
        FixedSizeList(_, length) => FixedSizeList(first, *length),
        Map(_, is_sorted) => Map(first, *is_sorted),
        _ => Struct(inner.into()),
    })
}

pub(crate) fn has_leaf(field: &Field, test: &dyn Fn(&Field) -> bool) -> bool {
    match inner_fields(field.data_type()) {
        [] => test(field),
        inner => inner.iter().any(|field| has_leaf(field, test)),
    }
}

/// `change` gets the leaves in the order in which Parquet stores them.
pub(crate) fn map_leaves(field: &Field, change: &mut dyn FnMut(Field) -> Field) -> Field {
    match inner_fields(field.data_type()) {
        [] => change(field.clone()),
        inner => {
            let inner = inner
                .iter()
                .map(|member| Arc::new(map_leaves(member, change)));
            with_inner_fields(field, inner.collect())
        }
    }
}

/// A field with its values.
pub(crate) type Values = (Field, ArrayRef);

/// Like [`map_leaves`], for a column with its values.
pub(crate) fn map_values(
    (field, array): Values,
    change: &mut dyn FnMut(Values) -> Result<Values, ArrowError>,
) -> Result<Values, ArrowError> {
    let inner = inner_fields(array.data_type());
    if inner.is_empty() {
        return change((field, array));
    }
    let data = array.to_data();
    let (mut fields, mut children) = (Vec::new(), Vec::new());
    for (field, child) in inner.iter().zip(data.child_data()) {
        let (field, child) = map_values((Field::clone(field), make_array(child.clone())), change)?;
        fields.push(Arc::new(field));
        children.push(child.to_data());
    }
    let field = with_inner_fields(&field, fields);
    let data = data.into_builder().data_type(field.data_type().clone());
    Ok((field, make_array(data.child_data(children).build()?)))
}
