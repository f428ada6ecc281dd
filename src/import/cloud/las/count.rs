//! Checks the counts in a LAS file against what it holds. A writer that is stopped before it can go
//! back to the header leaves a count that is too low.

use las::raw::Header;

/// Where the header has its count of points, and the wider one of version 1.4.
const LEGACY_COUNT: std::ops::Range<usize> = 107..111;
const WIDE_COUNT: std::ops::Range<usize> = 247..255;
/// The bit of the point format that says that the points are compressed.
const COMPRESSED: u8 = 0x80;

/// From the start of the name `laszip encoded` to the size of a chunk.
const CHUNK_SIZE: usize = 52 + 12;

/// Returns the count that the header had, if that was too low.
pub fn raise(bytes: &mut [u8]) -> Option<u64> {
    let header = Header::read_from(&*bytes)
        .ok()
        .filter(|it| it.point_data_record_format & COMPRESSED == 0)?;
    let declared = declared(&header);
    let start = u64::from(header.offset_to_point_data);
    let followers =
        [header.evlr.map(|it| it.start_of_first_evlr), header.start_of_waveform_data_packet_record];
    let end = followers
        .into_iter()
        .flatten()
        .filter(|&at| at >= start)
        .fold(bytes.len() as u64, u64::min);
    let length = u64::from(header.point_data_record_length);
    let held = u32::try_from(end.checked_sub(start)?.checked_div(length)?)
        .ok()
        .filter(|&held| u64::from(held) > declared)?;
    // Some writers pad a file with zeros.
    let extra = &bytes[(start + declared * length) as usize..end as usize];
    extra.iter().any(|&byte| byte != 0).then_some(())?;
    bytes[LEGACY_COUNT].copy_from_slice(&held.to_le_bytes());
    if header.large_file.is_some() {
        bytes[WIDE_COUNT].copy_from_slice(&u64::from(held).to_le_bytes());
    }
    Some(declared)
}

/// The fewest points that a LAZ can hold: it has a table of its chunks, and all but the last are full.
pub fn fewest_compressed(bytes: &[u8]) -> Option<u64> {
    let header =
        Header::read_from(bytes).ok().filter(|it| it.point_data_record_format & COMPRESSED != 0)?;
    let (records, points) = bytes.split_at_checked(header.offset_to_point_data as usize)?;
    let number =
        |bytes: &[u8], at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    let each = number(records, memchr::memmem::find(records, b"laszip encoded")? + CHUNK_SIZE)?;
    let table = usize::try_from(u64::from_le_bytes(*points.first_chunk()?)).ok()?;
    let chunks = number(bytes, table.checked_add(4)?)?.checked_sub(1)?;
    // The largest size stands for chunks that vary.
    (each != u32::MAX).then(|| u64::from(chunks) * u64::from(each) + 1)
}

/// The crates set memory aside for an extended record and for the table of chunks before they read them.
pub fn overstates_a_size(bytes: &[u8]) -> Option<bool> {
    /// Where an extended record has its length, and the length of its header.
    const EXTENDED: [u64; 2] = [20, 60];
    let (header, size) = (Header::read_from(bytes).ok()?, bytes.len() as u64);
    let from = |at: u64| bytes.get(usize::try_from(at).ok()?..);
    let wide = |at: u64| Some(u64::from_le_bytes(*from(at)?.first_chunk()?));
    if let Some(records) = header.evlr {
        let mut at = records.start_of_first_evlr;
        for _ in 0..records.number_of_evlrs {
            let Some(length) = wide(at.saturating_add(EXTENDED[0])) else { break };
            if length > size {
                return Some(true);
            }
            at += EXTENDED[1] + length;
        }
    }
    (header.point_data_record_format & COMPRESSED != 0).then_some(())?;
    // A writer that cannot seek puts the table's place at the end of the file instead.
    let start = u64::from(header.offset_to_point_data);
    let table = wide(start)
        .filter(|&at| at as i64 > start as i64)
        .or_else(|| wide(size.checked_sub(8)?))?;
    Some(u64::from(u32::from_le_bytes(*from(table.checked_add(4)?)?.first_chunk()?)) > size)
}

/// The crate sets memory aside for a whole chunk, even if the file has far fewer points than that.
pub fn shrink_chunks(bytes: &mut [u8]) -> Option<()> {
    let header = Header::read_from(&*bytes).ok()?;
    let records = bytes.get_mut(..header.offset_to_point_data as usize)?;
    let at = memchr::memmem::find(records, b"laszip encoded")? + CHUNK_SIZE;
    let size: &mut [u8; 4] = records.get_mut(at..)?.first_chunk_mut()?;
    let each = Some(u32::from_le_bytes(*size)).filter(|&each| each != u32::MAX)?;
    *size = each.min(declared(&header).max(1).try_into().ok()?).to_le_bytes();
    Some(())
}

fn declared(header: &Header) -> u64 {
    let wide = header.large_file.map(|it| it.number_of_point_records);
    Some(header.number_of_point_records.into()).filter(|&count| count > 0).or(wide).unwrap_or(0)
}
