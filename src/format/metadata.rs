//! What pandas, Hugging Face and Spark say about a table's columns, in its schema's metadata.
//!
//! Each column's share of that is put in its own field while it is read. So it follows the column, and
//! is gone when the column is left out or made anew. The writer puts the shares together again.

use arrow_schema::{Field, FieldRef, Metadata};
use serde_json::{Map, Value, json};

const PANDAS_KEY: &str = "pandas";
const HUGGING_FACE_KEY: &str = "huggingface";
/// Spark lists a table's columns under this key, and then sees no others.
pub(crate) const SPARK_KEY: &str = "org.apache.spark.sql.parquet.row.metadata";

/// A column's shares.
const PANDAS_COLUMN: &str = "sudoku-sieve:pandas";
const PANDAS_INDEX: &str = "sudoku-sieve:index";
const FEATURE: &str = "sudoku-sieve:feature";

fn parsed(metadata: &Metadata, key: &str) -> Option<Value> {
    serde_json::from_str(metadata.get(key)?).ok()
}

/// pandas' description of a table.
pub(crate) fn pandas(metadata: &Metadata) -> Option<Value> {
    parsed(metadata, PANDAS_KEY).filter(Value::is_object)
}

/// The fields of a table, each with its shares of the table's `metadata`.
pub(crate) fn share_out(fields: &[FieldRef], metadata: &Metadata) -> Vec<Field> {
    let pandas = pandas(metadata).unwrap_or_default();
    let hugging_face = parsed(metadata, HUGGING_FACE_KEY).unwrap_or_default();
    let items = |key: &str| pandas[key].as_array().into_iter().flatten();
    let fields = fields.iter().map(|field| {
        let (name, mut field) = (field.name().as_str(), field.as_ref().clone());
        if let Some(column) = items("columns").find(|column| column["field_name"] == name) {
            field
                .metadata_mut()
                .insert(PANDAS_COLUMN, column.to_string());
        }
        if let Some(level) = items("index_columns").position(|index| index == name) {
            field.metadata_mut().insert(PANDAS_INDEX, level.to_string());
        }
        if let Some(feature) = hugging_face["info"]["features"].get(name) {
            field.metadata_mut().insert(FEATURE, feature.to_string());
        }
        field
    });
    fields.collect()
}

/// Marks a new column of 64-bit labels as pandas' index, which has a `name` or a null.
pub(crate) fn mark_index(field: &mut Field, name: &Value) {
    let column = json!({
        "name": name,
        "field_name": field.name(),
        "pandas_type": "int64",
        "numpy_type": "int64",
        "metadata": null,
    });
    field
        .metadata_mut()
        .insert(PANDAS_COLUMN, column.to_string());
    field.metadata_mut().insert(PANDAS_INDEX, "0");
}

/// Keeps pandas from taking a column for the index.
pub(crate) fn unmark_index(field: &mut Field) {
    if field.metadata_mut().remove(PANDAS_INDEX).is_some() {
        field.metadata_mut().remove(PANDAS_COLUMN);
    }
}

/// What a column's numbers stand for, if they are codes: class labels, or pandas' periods of some length.
pub(crate) fn meaning(field: &Field) -> Option<String> {
    let labels = field
        .metadata()
        .get(FEATURE)
        .filter(|feature| feature.contains("\"ClassLabel\""));
    labels.cloned().or_else(|| period_length(field))
}

/// The length of a column's periods, as pandas names it: `M` for months.
pub(crate) fn period_length(field: &Field) -> Option<String> {
    if field.extension_type_name()? != "pandas.period" {
        return None;
    }
    let description: Value = serde_json::from_str(field.extension_type_metadata()?).ok()?;
    Some(description["freq"].as_str()?.to_owned())
}

/// The metadata of an output that has `fields`. `first` is that of its first input.
pub(crate) fn put_together(fields: &[FieldRef], first: &Metadata) -> Metadata {
    let mut metadata = first.clone();
    for key in [PANDAS_KEY, HUGGING_FACE_KEY, SPARK_KEY] {
        metadata.remove(key);
    }
    // Files of several layouts have no one description, but their columns keep theirs.
    let is_described = fields
        .iter()
        .any(|field| field.metadata().contains_key(PANDAS_COLUMN));
    if let Some(description) = pandas(first).or(is_described.then(|| json!({"column_indexes": []})))
    {
        metadata.insert(PANDAS_KEY, for_pandas(fields, description).to_string());
    }
    let features = fields
        .iter()
        .filter_map(|field| Some((field.name().clone(), parsed(field.metadata(), FEATURE)?)));
    let features = Map::from_iter(features);
    if !features.is_empty() {
        metadata.insert(
            HUGGING_FACE_KEY,
            json!({"info": {"features": features}}).to_string(),
        );
    }
    metadata
}

fn for_pandas(fields: &[FieldRef], mut description: Value) -> Value {
    let share = |field: &Field| {
        parsed(field.metadata(), PANDAS_COLUMN)
            .filter(|described| described["field_name"] == **field.name())
    };
    let described = Vec::from_iter(
        fields
            .iter()
            .filter_map(|field| Some((field, share(field)?))),
    );
    let levels = described
        .iter()
        .filter_map(|(field, _)| Some((field.metadata().get(PANDAS_INDEX)?, field.name())));
    let mut levels = Vec::from_iter(levels);
    levels.sort();
    description["index_columns"] =
        Vec::from_iter(levels.into_iter().map(|(_, name)| name.as_str())).into();
    // pandas would try to read a new column's name as a number or a tuple, if the others are.
    let names_are_text = matches!(description["column_indexes"].as_array().map(Vec::as_slice), Some([only]) if only["pandas_type"] == "unicode");
    if described.len() < fields.len() && !names_are_text {
        description["column_indexes"] = json!([]);
    }
    description["columns"] = Vec::from_iter(described.into_iter().map(|(_, column)| column)).into();
    description
}
