//! The poses of moving actors, packed to the bit.
//!
//! Each pose is a row of whole numbers. A packet has each column's least value and the bits that the others need
//! above that. So a flat level costs nothing for height, and a small one little for the rest.

use std::f32::consts::{FRAC_PI_2, TAU};

use serde::{Deserialize, Serialize};

use crate::ids::ActorId;
use crate::pose::Pose;
use crate::protocol::append;

/// The gap from the last actor's index, the generation, three of position and two of aim.
const COLUMNS: usize = 7;
/// The steps of an aim in a full turn, so that each is about a third of a degree.
const TURN: f32 = 1024.0;
/// The steps of a position in a metre.
const METRE: f32 = 250.0;
/// No packet holds more, however few bits each takes.
const MOST_ROWS: usize = 1024;
/// The most bytes of all but the bits.
const HEAD: usize = 5 + 2 + COLUMNS * 11 + 2;

/// An actor's pose, ready to be packed for any number of clients.
#[derive(Clone, Copy)]
pub(crate) struct Row([i64; COLUMNS]);

/// Some [`Row`]s, in the order of their actors.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Columns {
    first: u32,
    rows: u16,
    /// The least value of each, and the bits that it takes.
    spans: [(i64, u8); COLUMNS],
    bits: Vec<u8>,
}

impl Row {
    pub fn new(id: ActorId, pose: Pose) -> Self {
        let ([x, y, z], [ax, ay, az]) = (pose.position.map(|axis| (axis * METRE).round() as i64), pose.aim);
        let [yaw, pitch] = [ay.atan2(ax), az.atan2(ax.hypot(ay))].map(|it| (it / TAU * TURN).round() as i64);
        Self([(id >> 4).into(), (id & 15).into(), x, y, z, yaw.rem_euclid(TURN as i64), pitch])
    }

    fn read(self) -> Option<(ActorId, Pose)> {
        let [index, generation, x, y, z, yaw, pitch] = self.0;
        let id = u32::try_from(index).ok()?.checked_mul(16)? | (generation & 15) as u32;
        let [yaw, pitch] = [yaw, pitch].map(|steps| steps as f32 / TURN * TAU);
        let pitch = pitch.clamp(-FRAC_PI_2, FRAC_PI_2);
        let aim = [yaw.cos() * pitch.cos(), yaw.sin() * pitch.cos(), pitch.sin()];
        Some((id, Pose { position: [x, y, z].map(|steps| steps as f32 / METRE), aim }))
    }
}

impl Columns {
    /// Encodes rows as one or more, none of more than `room` bytes.
    pub fn pack(rows: &[Row], room: usize, parts: &mut Vec<Vec<u8>>) {
        let cells = || {
            let before = rows.first().into_iter().chain(rows);
            rows.iter().zip(before).map(|(row, before)| {
                let mut cells = row.0;
                cells[0] -= before.0[0];
                cells
            })
        };
        let mut ranges = cells().next().unwrap_or_default().map(|cell| (cell, cell));
        for row in cells() {
            for (range, cell) in ranges.iter_mut().zip(row) {
                *range = (range.0.min(cell), range.1.max(cell));
            }
        }
        let spans = ranges.map(|(least, most)| (least, (64 - most.abs_diff(least).leading_zeros()) as u8));
        let bytes = (rows.len() * spans.iter().map(|span| usize::from(span.1)).sum::<usize>()).div_ceil(8);
        if rows.len() > MOST_ROWS || HEAD + bytes > room {
            let fitting = (rows.len() * (room - HEAD) / bytes.max(1)).clamp(1, MOST_ROWS);
            return rows.chunks(fitting).for_each(|rows| Self::pack(rows, room, parts));
        }

        let (mut bits, mut held, mut count) = (Vec::with_capacity(HEAD + bytes + 8), 0_u128, 0);
        // As postcard writes the fields, up to the length of the last.
        append(&(rows.first().map_or(0, |row| row.0[0] as u32), rows.len() as u16, spans, bytes), &mut bits);
        let length = bits.len() + bytes;
        for row in cells() {
            for (cell, (least, width)) in row.into_iter().zip(spans) {
                held |= u128::from(cell.abs_diff(least)) << count;
                count += width;
                if count >= 64 {
                    bits.extend((held as u64).to_le_bytes());
                    (held, count) = (held >> 64, count - 64);
                }
            }
        }
        bits.extend((held as u64).to_le_bytes());
        bits.truncate(length);
        parts.push(bits);
    }

    /// `None` if it makes no sense.
    pub fn unpack(&self) -> Option<Vec<(ActorId, Pose)>> {
        if usize::from(self.rows) > MOST_ROWS || self.spans.iter().any(|span| span.1 > 64) {
            return None;
        }
        let (mut bytes, mut held, mut count, mut index) =
            (self.bits.iter(), 0_u128, 0, i64::from(self.first));
        let mut next_row = || {
            let mut cells = [0; COLUMNS];
            for (cell, (least, width)) in cells.iter_mut().zip(self.spans) {
                while count < width {
                    held |= u128::from(*bytes.next()?) << count;
                    count += 8;
                }
                *cell = least.wrapping_add_unsigned((held & ((1 << width) - 1)) as u64);
                (held, count) = (held >> width, count - width);
            }
            index = index.checked_add(cells[0])?;
            cells[0] = index;
            Row(cells).read()
        };
        (0..self.rows).map(|_| next_row()).collect()
    }
}

#[cfg(test)]
mod tests {
    use playset::services::vector;

    use super::*;
    use crate::protocol::decode;

    #[test]
    fn poses_come_back_within_two_millimetres_in_parts_that_fit() {
        for (count, spread) in [(0, 1.0), (1, 1.0), (64, 20.0), (700, 900.0), (3000, 0.0), (90, 4e15)] {
            let pose = |n: u32| {
                let wave = |speed: f32| (n as f32 * speed).sin();
                let aim = vector::normalize([wave(0.3) + 0.01, wave(0.5), wave(0.9)]).unwrap();
                Pose { position: [1.1, 2.3, 3.7].map(|speed| wave(speed) * spread), aim }
            };
            let poses = Vec::from_iter((0..count).map(|n| (n * 53 + 16, pose(n))));
            let (rows, mut parts) = (Vec::from_iter(poses.iter().map(|it| Row::new(it.0, it.1))), Vec::new());
            Columns::pack(&rows, 800, &mut parts);
            assert!(!parts.is_empty() && parts.iter().all(|part| part.len() <= 800));
            let read = Vec::from_iter(
                parts.iter().flat_map(|part| decode::<Columns>(part).unwrap().unpack().unwrap()),
            );
            assert_eq!(read.len(), poses.len());
            for ((id, sent), (read_id, read)) in poses.into_iter().zip(read) {
                let is_near =
                    |axis: usize| (sent.position[axis] - read.position[axis]).abs() <= 0.002 + spread * 2e-7;
                assert!(
                    id == read_id && (0..3).all(is_near) && vector::distance(sent.aim, read.aim) < 0.0044
                );
            }
        }
    }
}
