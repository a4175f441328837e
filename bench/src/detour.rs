//! Recast and Detour, through `detour.cpp`.
// Every pointer that is passed is the live handle that a `Detour` or a `TileCache` owns, or a slice of the length that goes with it.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_uint, c_void};

use fireteam::Mesh;

use crate::city::Trip;

unsafe extern "C" {
    fn peer_bake(corners: *const [[f32; 3]; 3], triangles: c_int) -> *mut c_void;
    fn peer_free(peer: *mut c_void);
    fn peer_area(peer: *mut c_void) -> f32;
    fn peer_set_weight(peer: *mut c_void, weight: f32);
    fn peer_path(peer: *mut c_void, from: &[f32; 3], to: &[f32; 3]) -> f32;
    fn peer_gather(peer: *mut c_void, trips: *const Trip, count: c_int);
    fn peer_step(peer: *mut c_void, seconds: f32, positions: *mut [f32; 3], count: c_int);
    fn cache_bake(corners: *const [[f32; 3]; 3], triangles: c_int) -> *mut c_void;
    fn cache_free(cache: *mut c_void);
    fn cache_add(cache: *mut c_void, min: &[f32; 3], max: &[f32; 3]) -> c_uint;
    fn cache_remove(cache: *mut c_void, obstacle: c_uint);
    fn cache_has_floor(cache: *mut c_void, point: &[f32; 3]) -> bool;
}

pub(crate) struct Detour {
    peer: *mut c_void,
    crowd: usize,
}

impl Detour {
    pub(crate) fn bake(mesh: &Mesh) -> Self {
        let corners: Vec<_> = mesh.triangles().collect();
        Self { peer: unsafe { peer_bake(corners.as_ptr(), corners.len() as c_int) }, crowd: 0 }
    }

    /// The area of its mesh, seen from above.
    pub(crate) fn area(&self) -> f32 {
        unsafe { peer_area(self.peer) }
    }

    /// What its searches multiply their estimate by.
    pub(crate) fn set_weight(&mut self, weight: f32) {
        unsafe { peer_set_weight(self.peer, weight) }
    }

    /// The path's length, seen from above.
    pub(crate) fn path(&mut self, [from, to]: &Trip) -> Option<f32> {
        Some(unsafe { peer_path(self.peer, from, to) }).filter(|length| *length >= 0.0)
    }

    pub(crate) fn gather(&mut self, trips: &[Trip]) {
        self.crowd = trips.len();
        unsafe { peer_gather(self.peer, trips.as_ptr(), trips.len() as c_int) }
    }

    pub(crate) fn step(&mut self, seconds: f32, positions: &mut [[f32; 3]]) {
        unsafe { peer_step(self.peer, seconds, positions.as_mut_ptr(), positions.len().min(self.crowd) as c_int) }
    }
}

impl Drop for Detour {
    fn drop(&mut self) {
        unsafe { peer_free(self.peer) }
    }
}

/// Each change rebuilds its tiles before it returns.
pub(crate) struct TileCache(*mut c_void);

impl TileCache {
    pub(crate) fn bake(mesh: &Mesh) -> Self {
        let corners: Vec<_> = mesh.triangles().collect();
        Self(unsafe { cache_bake(corners.as_ptr(), corners.len() as c_int) })
    }

    pub(crate) fn add(&mut self, [min, max]: &[[f32; 3]; 2]) -> u32 {
        unsafe { cache_add(self.0, min, max) }
    }

    pub(crate) fn remove(&mut self, obstacle: u32) {
        unsafe { cache_remove(self.0, obstacle) }
    }

    pub(crate) fn has_floor(&mut self, point: &[f32; 3]) -> bool {
        unsafe { cache_has_floor(self.0, point) }
    }
}

impl Drop for TileCache {
    fn drop(&mut self) {
        unsafe { cache_free(self.0) }
    }
}
