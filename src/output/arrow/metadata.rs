//! Keeps what other programs have said about a table true of the table that is written.

use arrow_schema::{FieldRef, Metadata};
use serde_json::{Value, json};

use crate::format::records::arrow::pandas::{self, RangeIndex};
use crate::format::records::arrow::{ArrowTable, SPARK_KEY};

/// An input's metadata, for an output that has `fields`.
pub(super) fn for_output(source: &ArrowTable, fields: &[FieldRef]) -> Metadata {
    let mut metadata = source.schema.metadata().clone();
    let own_fields = source.schema.fields();
    if own_fields[..] != *fields {
        metadata.remove(SPARK_KEY);
    }
    if let Some(mut description) = pandas::description(&source.schema) {
        forget_range(&mut description);
        for field in fields
            .iter()
            .filter(|field| !own_fields[..].contains(field))
        {
            forget_column(&mut description, field.name());
        }
        let mut added = fields.iter().map(|field| field.name());
        let index_column = source.index.as_ref().map(|index| &index.column);
        if added.any(|name| own_fields.find(name).is_none() && Some(name) != index_column) {
            forget_type_of_names(&mut description);
        }
        if let Some(index) = &source.index {
            add_index(&mut description, index);
        }
        metadata.insert(pandas::METADATA_KEY, description.to_string());
    }
    metadata
}

/// A range that was not the input's could happen to be as long as the output.
fn forget_range(description: &mut Value) {
    if let Some(indices) = description["index_columns"].as_array_mut() {
        indices.retain(Value::is_string);
    }
}

/// pandas would try to read a new column's name as a number or a tuple, if the others are.
fn forget_type_of_names(description: &mut Value) {
    let are_text = match description["column_indexes"].as_array().map(Vec::as_slice) {
        Some([only]) => only["pandas_type"] == "unicode",
        _ => false,
    };
    if !are_text {
        description["column_indexes"] = json!([]);
    }
}

/// pandas then goes by the column's type.
fn forget_column(description: &mut Value, name: &str) {
    if let Some(columns) = description["columns"].as_array_mut() {
        columns.retain(|column| column["field_name"] != name);
    }
}

fn add_index(description: &mut Value, index: &RangeIndex) {
    description["index_columns"] = json!([index.column]);
    if let Some(columns) = description["columns"].as_array_mut() {
        columns.push(json!({
            "name": index.name,
            "field_name": index.column,
            "pandas_type": "int64",
            "numpy_type": "int64",
            "metadata": null,
        }));
    }
}

/// Marks every categorical column in pandas' description as having no order.
#[cfg(feature = "parquet")]
pub(super) fn without_category_order(schema: &arrow_schema::Schema) -> Metadata {
    let mut metadata = schema.metadata().clone();
    let Some(mut description) = pandas::description(schema) else {
        return metadata;
    };
    let columns = description["columns"].as_array_mut().into_iter().flatten();
    for ordered in columns.filter_map(|column| column.pointer_mut("/metadata/ordered")) {
        *ordered = false.into();
    }
    metadata.insert(pandas::METADATA_KEY, description.to_string());
    metadata
}
