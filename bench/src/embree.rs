//! As much of Embree 3's C interface as rays need.
// The declarations follow `embree3/rtcore.h`. Every pointer that is passed is either a live handle that `Scene` owns,
// or a reference that outlives the call.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_void};

use fireteam::{Cast, Mesh};

type Handle = *mut c_void;

const GEOMETRY_TRIANGLE: u32 = 0;
const BUFFER_INDEX: u32 = 0;
const BUFFER_VERTEX: u32 = 1;
const FORMAT_UINT3: u32 = 0x5003;
const FORMAT_FLOAT3: u32 = 0x9003;
const QUALITY_HIGH: u32 = 2;
const SETTINGS: &CStr = c"threads=1";
/// Rays go to the stream interface in pieces that stay in the cache.
const STREAM: usize = 256;

#[repr(C)]
struct Context {
    flags: u32,
    filter: *const c_void,
    instance: u32,
}

#[repr(C, align(16))]
struct Ray {
    origin: [f32; 3],
    near: f32,
    direction: [f32; 3],
    time: f32,
    /// Set to minus infinity if the ray is blocked.
    far: f32,
    mask: u32,
    id: u32,
    flags: u32,
}

#[repr(C, align(16))]
struct RayHit {
    ray: Ray,
    normal: [f32; 3],
    uv: [f32; 2],
    /// The triangle's, the geometry's and the instance's. They stay as they are if nothing is hit.
    ids: [u32; 3],
}

#[link(name = "embree3")]
unsafe extern "C" {
    fn rtcNewDevice(settings: *const c_char) -> Handle;
    fn rtcReleaseDevice(device: Handle);
    fn rtcNewScene(device: Handle) -> Handle;
    fn rtcSetSceneBuildQuality(scene: Handle, quality: u32);
    fn rtcCommitScene(scene: Handle);
    fn rtcReleaseScene(scene: Handle);
    fn rtcNewGeometry(device: Handle, kind: u32) -> Handle;
    fn rtcSetNewGeometryBuffer(
        geometry: Handle,
        kind: u32,
        slot: u32,
        format: u32,
        stride: usize,
        count: usize,
    ) -> *mut c_void;
    fn rtcCommitGeometry(geometry: Handle);
    fn rtcAttachGeometry(scene: Handle, geometry: Handle) -> u32;
    fn rtcReleaseGeometry(geometry: Handle);
    fn rtcIntersect1(scene: Handle, context: &mut Context, ray: &mut RayHit);
    fn rtcIntersect1M(scene: Handle, context: &mut Context, rays: *mut RayHit, count: u32, stride: usize);
    fn rtcOccluded1(scene: Handle, context: &mut Context, ray: &mut Ray);
    fn rtcOccluded1M(scene: Handle, context: &mut Context, rays: *mut Ray, count: u32, stride: usize);
}

pub(crate) struct Scene {
    device: Handle,
    scene: Handle,
}

fn context() -> Context {
    Context { flags: 0, filter: std::ptr::null(), instance: u32::MAX }
}

fn ray(cast: &Cast) -> Ray {
    let direction = [0, 1, 2].map(|axis| cast.to[axis] - cast.from[axis]);
    Ray { origin: cast.from, near: 0.0, direction, time: 0.0, far: 1.0, mask: u32::MAX, id: 0, flags: 0 }
}

impl RayHit {
    fn new(cast: &Cast) -> Self {
        Self { ray: ray(cast), normal: [0.0; 3], uv: [0.0; 2], ids: [u32::MAX; 3] }
    }

    fn fraction(&self) -> Option<f32> {
        (self.ids[1] != u32::MAX).then_some(self.ray.far)
    }
}

impl Scene {
    /// Built at Embree's highest quality, and without its slower robust mode.
    pub(crate) fn new(mesh: &Mesh) -> Option<Self> {
        let count = mesh.triangles().len();
        // SAFETY: both buffers are checked for null, and are written only within the sizes that were asked for.
        unsafe {
            let device = Some(rtcNewDevice(SETTINGS.as_ptr())).filter(|device| !device.is_null())?;
            let (scene, geometry) = (rtcNewScene(device), rtcNewGeometry(device, GEOMETRY_TRIANGLE));
            let corners = rtcSetNewGeometryBuffer(geometry, BUFFER_VERTEX, 0, FORMAT_FLOAT3, 12, 3 * count);
            let indices = rtcSetNewGeometryBuffer(geometry, BUFFER_INDEX, 0, FORMAT_UINT3, 12, count);
            if corners.is_null() || indices.is_null() {
                return None;
            }
            for (at, triangle) in mesh.triangles().enumerate() {
                corners.cast::<[[f32; 3]; 3]>().add(at).write(triangle);
                indices.cast::<[u32; 3]>().add(at).write([0, 1, 2].map(|corner| 3 * at as u32 + corner));
            }
            rtcCommitGeometry(geometry);
            rtcAttachGeometry(scene, geometry);
            rtcReleaseGeometry(geometry);
            rtcSetSceneBuildQuality(scene, QUALITY_HIGH);
            rtcCommitScene(scene);
            Some(Self { device, scene })
        }
    }

    /// Each answer is how far the ray got, or for any hit, 0.
    pub(crate) fn one_by_one(&self, casts: &[Cast], answers: &mut [Option<f32>]) {
        let mut context = context();
        for (cast, answer) in casts.iter().zip(answers) {
            // SAFETY: the scene is committed, and the ray has Embree's layout and alignment.
            *answer = if cast.any_hit {
                let mut ray = ray(cast);
                unsafe { rtcOccluded1(self.scene, &mut context, &mut ray) };
                (ray.far < 0.0).then_some(0.0)
            } else {
                let mut ray = RayHit::new(cast);
                unsafe { rtcIntersect1(self.scene, &mut context, &mut ray) };
                ray.fraction()
            };
        }
    }

    /// The same for casts that all ask for any hit, or all for the nearest.
    pub(crate) fn streamed(&self, casts: &[Cast], answers: &mut [Option<f32>]) {
        let (mut context, mut rays, mut hits) = (context(), Vec::with_capacity(STREAM), Vec::with_capacity(STREAM));
        for (casts, answers) in casts.chunks(STREAM).zip(answers.chunks_mut(STREAM)) {
            let count = casts.len() as u32;
            // SAFETY: as above, and the count and stride are the vector's own.
            if casts[0].any_hit {
                rays.extend(casts.iter().map(ray));
                unsafe { rtcOccluded1M(self.scene, &mut context, rays.as_mut_ptr(), count, size_of::<Ray>()) };
                answers
                    .iter_mut()
                    .zip(rays.drain(..))
                    .for_each(|(answer, ray)| *answer = (ray.far < 0.0).then_some(0.0));
            } else {
                hits.extend(casts.iter().map(RayHit::new));
                unsafe { rtcIntersect1M(self.scene, &mut context, hits.as_mut_ptr(), count, size_of::<RayHit>()) };
                answers.iter_mut().zip(hits.drain(..)).for_each(|(answer, ray)| *answer = ray.fraction());
            }
        }
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        // SAFETY: these are the only references to both.
        unsafe {
            rtcReleaseScene(self.scene);
            rtcReleaseDevice(self.device);
        }
    }
}
