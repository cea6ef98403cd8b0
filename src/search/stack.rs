//! A growing list that machine code can read and push to, as it cannot with a `Vec`.

use std::ops::{Deref, DerefMut};

pub struct Stack<T> {
    /// Where `room` begins, and its length.
    address: usize,
    capacity: usize,
    /// Never more than that.
    len: usize,
    room: Vec<T>,
}

#[cfg(target_arch = "x86_64")]
impl<T> Stack<T> {
    pub const ADDRESS: i32 = std::mem::offset_of!(Self, address) as i32;
    pub const CAPACITY: i32 = std::mem::offset_of!(Self, capacity) as i32;
    pub const LEN: i32 = std::mem::offset_of!(Self, len) as i32;
}

impl<T: Copy + Default> Stack<T> {
    pub fn new(mut room: Vec<T>) -> Self {
        let address = room.as_mut_ptr().expose_provenance();
        Self { address, capacity: room.len(), len: room.len(), room }
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) {
        if self.len == self.capacity {
            self.reserve(8.max(self.len));
        }
        self.room[self.len] = item;
        self.len += 1;
    }

    /// Makes room for so many more items.
    #[cold]
    pub fn reserve(&mut self, more: usize) {
        self.room.resize(self.capacity.max(self.len + more), T::default());
        (self.address, self.capacity) =
            (self.room.as_mut_ptr().expose_provenance(), self.room.len());
    }

    /// The room after the last item, of which [`Stack::keep`] keeps the first part.
    #[inline(always)]
    pub fn spare(&mut self) -> &mut [T] {
        &mut self.room[self.len..]
    }

    #[inline(always)]
    pub fn keep(&mut self, more: usize) {
        self.len = self.capacity.min(self.len + more);
    }

    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        Some(self.room[self.len])
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    pub fn retain(&mut self, mut keep: impl FnMut(T) -> bool) {
        for index in 0..std::mem::take(&mut self.len) {
            let item = self.room[index];
            self.room[self.len] = item;
            self.len += usize::from(keep(item));
        }
    }
}

impl<T: Copy + Default> Default for Stack<T> {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

impl<T: Copy + Default> Extend<T> for Stack<T> {
    #[inline(always)]
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(|item| self.push(item));
    }
}

impl<T> Stack<T> {
    /// Unlike the slice's, this needs no check of bounds.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }
}

impl<T> Deref for Stack<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.room[..self.len]
    }
}

impl<T> DerefMut for Stack<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.room[..self.len]
    }
}
