//! The values between layers, and the memory that they are kept in.

use std::{
    ops::{Deref, DerefMut},
    sync::{Mutex, PoisonError},
};

/// Values in a cache line. A vector that straddles two lines costs two loads.
const LINE: usize = 16;

/// Rows of places, each with its channels side by side.
pub(crate) struct Grid {
    pub height: usize,
    pub width: usize,
    pub channels: usize,
    buffer: Vec<f32>,
    start: usize,
}

impl Grid {
    pub fn places(&self) -> usize {
        self.height * self.width
    }

    pub fn shape(&self) -> [usize; 3] {
        [self.height, self.width, self.channels]
    }

    pub fn row(&self, y: usize) -> &[f32] {
        let length = self.width * self.channels;
        &self[y * length..][..length]
    }

    pub fn row_mut(&mut self, y: usize) -> &mut [f32] {
        let length = self.width * self.channels;
        &mut self[y * length..][..length]
    }
}

impl Deref for Grid {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &self.buffer[self.start..][..self.places() * self.channels]
    }
}

impl DerefMut for Grid {
    fn deref_mut(&mut self) -> &mut [f32] {
        let length = self.places() * self.channels;
        &mut self.buffer[self.start..][..length]
    }
}

/// Memory to use again. A line needs tens of megabytes, which the system would otherwise map and clear each time.
#[derive(Default)]
pub(crate) struct Spare(Vec<Vec<f32>>);

impl Spare {
    /// Its values are whatever was there before.
    pub fn grid(&mut self, [height, width, channels]: [usize; 3]) -> Grid {
        let needed = height * width * channels + LINE;
        let sizes = || self.0.iter().map(Vec::len).enumerate().rev();
        let fitting = sizes().filter(|&(_, size)| size >= needed);
        let buffer = match fitting.min_by_key(|&(_, size)| size) {
            Some((index, _)) => self.0.remove(index),
            None => {
                // One that has been outgrown makes way, so that there are never more than one line needs.
                if let Some((index, _)) = sizes().max_by_key(|&(_, size)| size) {
                    self.0.remove(index);
                }
                vec![0.0; needed.next_multiple_of(needed.next_power_of_two() / 8)]
            }
        };
        Grid {
            height,
            width,
            channels,
            start: buffer.as_ptr().align_offset(LINE * size_of::<f32>()) % LINE,
            buffer,
        }
    }

    pub fn zeros(&mut self, shape: [usize; 3]) -> Grid {
        let mut grid = self.grid(shape);
        grid.fill(0.0);
        grid
    }

    pub fn copy(&mut self, grid: &Grid) -> Grid {
        let mut copy = self.grid(grid.shape());
        copy.copy_from_slice(grid);
        copy
    }

    pub fn recycle(&mut self, grid: Grid) {
        self.0.push(grid.buffer);
    }
}

/// One [`Spare`] for each line that is worked on at the same time.
#[derive(Default)]
pub(crate) struct Spares(Mutex<Vec<Spare>>);

impl Spares {
    /// No lock is held during `work`.
    pub fn lend<T>(&self, work: impl FnOnce(&mut Spare) -> T) -> T {
        let idle = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut spare = idle().pop().unwrap_or_default();
        let result = work(&mut spare);
        idle().push(spare);
        result
    }
}
