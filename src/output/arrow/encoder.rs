//! What Parquet and Arrow IPC have in common as outputs.

use arrow_array::RecordBatch;
use arrow_schema::ArrowError;

/// Turns record batches into the bytes of one format. It writes to memory, so that a failed write
/// is never taken for a fault in the data.
pub(super) trait TableEncoder: Send {
    fn write(&mut self, batch: &RecordBatch) -> Result<(), ArrowError>;

    /// Encodes one of the batches that had to wait for the last. False if none is left.
    fn write_waiting(&mut self) -> Result<bool, ArrowError> {
        Ok(false)
    }

    /// The columns whose categories have lost their order.
    fn reordered(&self) -> Vec<String> {
        Vec::new()
    }

    fn finish(&mut self) -> Result<(), ArrowError>;

    /// The bytes that are ready.
    fn take_bytes(&mut self) -> Vec<u8>;
}
