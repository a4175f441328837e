//! Rays and sweeps, against `parry3d` in double precision.

use fireteam::{Cast, Host, Level, Mesh};
use glam::Vec3;
use parry3d_f64::math::{Pose, Vector};
use parry3d_f64::query::{PointQuery, Ray, RayCast};
use parry3d_f64::shape::TriMesh;
use proptest::prelude::*;

use crate::game::{seeded, walls};

/// Metres. Far more than rounding, and far less than any feature.
const CLOSE: f64 = 2e-3;

fn wide(point: [f32; 3]) -> Vector {
    Vector::from_array(point.map(f64::from))
}

fn oracle(mesh: &Mesh) -> TriMesh {
    let indices = (0..mesh.triangles().len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
    TriMesh::new(mesh.triangles().flatten().map(wide).collect(), indices).unwrap()
}

fn any_hit(mut cast: Cast) -> Cast {
    cast.any_hit = true;
    cast
}

/// Checks each cast, and returns how many hit.
fn compare(mesh: &Mesh, casts: &[Cast]) -> usize {
    let (mut level, oracle) = (Level::new(mesh), oracle(mesh));
    level.validate().unwrap();
    for cast in casts {
        let (from, span, radius) = (wide(cast.from), wide(cast.to) - wide(cast.from), f64::from(cast.radius));
        let hit = level.cast(cast);
        assert_eq!(level.blocks(cast), hit.is_some());
        let reached = hit.map_or(1.0, |hit| f64::from(hit.fraction));
        let clearance = |fraction: f64| oracle.distance_to_point(&Pose::IDENTITY, from + span * fraction, false);
        if let Some(hit) = hit {
            assert!(clearance(reached) < radius + CLOSE, "{cast:?} stopped short at {hit:?}");
            assert!(
                reached == 0.0
                    || wide(hit.normal).dot(span) <= CLOSE && (wide(hit.normal).length() - 1.0).abs() < CLOSE
            );
        }
        if radius == 0.0 {
            let first = oracle.cast_local_ray(&Ray::new(from, span), 1.0, false).unwrap_or(1.0);
            assert!((reached - first) * span.length() < 10.0 * CLOSE, "{cast:?} went through at {first}: {hit:?}");
            continue;
        }
        // Each clearance shows how far the sphere can safely go on.
        let mut fraction = 0.0;
        while fraction < reached {
            let spare = clearance(fraction) - radius;
            assert!(spare > -CLOSE, "{cast:?} went through at {fraction}: {hit:?}");
            fraction += spare.max(5.0 * CLOSE) / span.length();
        }
    }

    let batch: Vec<Cast> = casts.iter().flat_map(|cast| [*cast, any_hit(*cast)]).collect();
    let mut hits = vec![None; batch.len()];
    level.cast_batch(&batch, &mut hits);
    assert!(batch.iter().zip(&hits).all(|(cast, hit)| level.cast(cast) == *hit));
    hits.iter().flatten().count() / 2
}

fn points(size: f32) -> impl Strategy<Value = Vec3> {
    [-size..size, -size..size, -size..size].prop_map(Vec3::from)
}

proptest! {
    #![proptest_config(seeded(25))]

    #[test]
    fn casts_agree_with_the_oracle(
        triangles in prop::collection::vec((points(10.0), points(3.0), points(3.0)), 1..400),
        casts in prop::collection::vec((points(12.0), points(12.0), prop_oneof![Just(0.0), 0.05_f32..1.5]), 200),
    ) {
        let mut mesh = Mesh::new();
        for (a, b, c) in triangles {
            mesh.add_triangles(&[a, a + b, a + c].map(Into::into), &[[0, 1, 2]], 1).unwrap();
        }
        compare(&mesh, &casts.iter().map(|(from, to, radius)| Cast::sphere(*from, *to, *radius)).collect::<Vec<_>>());
    }
}

#[cfg(feature = "import")]
#[test]
#[ignore = "needs real levels in FIRETEAM_DATA"]
fn casts_agree_with_the_oracle_on_real_levels() {
    for file in ["dungeon.obj", "dive.glb", "yard.glb", "zdm2.glb", "undulating.obj"] {
        let mesh = Mesh::load(crate::game::data("levels").join(file), Default::default()).unwrap();
        let centres: Vec<Vec3> =
            mesh.triangles().map(|[a, b, c]| (Vec3::from(a) + Vec3::from(b) + Vec3::from(c)) / 3.0).collect();
        let above = |at: usize| centres[at % centres.len()] + Vec3::new(0.137, 1.613, 0.071);
        let casts: Vec<Cast> = (0..3000)
            .map(|at| Cast::sphere(above(at * 7919), above(at * 104_729 + 1), [0.0, 0.0, 0.3][at % 3]))
            .collect();
        assert!((300..3000).contains(&compare(&mesh, &casts)), "{file}");
    }
}

#[test]
fn no_ray_slips_between_triangles() {
    let mut mesh = Mesh::new();
    let corner =
        |x: u8, z: u8| Vec3::new(5000.0 + f32::from(x) * 0.7, f32::from((x * z) % 3) * 0.01, f32::from(z) * 0.3);
    for (x, z) in (0..15).flat_map(|x| (0..15).map(move |z| (x, z))) {
        let quad = [corner(x, z), corner(x, z + 1), corner(x + 1, z + 1), corner(x + 1, z)];
        mesh.add_triangles(&quad.map(Into::into), &[[0, 1, 2], [0, 2, 3]], 1).unwrap();
    }
    let level = Level::new(&mesh);
    for (x, z) in (1..14).flat_map(|x| (1..14).map(move |z| (x, z))) {
        for through in
            [corner(x, z), corner(x, z).midpoint(corner(x + 1, z + 1)), corner(x, z).midpoint(corner(x, z + 1))]
        {
            for slant in [Vec3::Y, Vec3::ONE, Vec3::new(-0.3, 2.0, 0.9)] {
                assert!(level.blocks(&Cast::ray(through + slant, through - slant)));
            }
        }
    }
}

#[test]
fn layers_filter_and_ties_go_to_the_first_triangle() {
    let mut mesh = Mesh::new();
    for layers in [1, 2].repeat(50) {
        mesh.add_triangles(&[[0.0, 0.0, 0.0], [0.0, 0.0, 9.0], [9.0, 0.0, 0.0]], &[[0, 1, 2]], layers).unwrap();
    }
    let level = Level::new(&mesh);
    for radius in [0.0, 0.5] {
        let first = |layers| {
            level
                .cast(&Cast::sphere([1.0, 2.0, 1.0], [1.0, -2.0, 1.0], radius).on_layers(layers))
                .and_then(|hit| hit.triangle)
        };
        assert_eq!([3, 2, 4].map(first), [Some(0), Some(1), None]);
    }
}

#[test]
fn odd_casts_and_meshes_are_harmless() {
    let level = walls(&[([0.0; 3], [1.0; 3])]);
    assert_eq!(level.cast(&Cast::ray([0.5; 3], [0.5; 3])), None);
    assert_eq!(level.cast(&Cast::ray([0.5; 3], [f32::NAN; 3])), None);
    assert_eq!(level.cast(&Cast::sphere([0.5; 3], [9.0; 3], f32::NAN)), None);
    assert_eq!(level.cast(&Cast::sphere([0.5; 3], [0.5; 3], 0.6)).map(|hit| hit.fraction), Some(0.0));
    assert_eq!(Level::default().cast(&Cast::sphere([0.0; 3], [1.0; 3], 1.0)), None);

    let mut mesh = Mesh::new();
    assert!(
        mesh.add_triangles(&[[0.0; 3]], &[[0, 0, 1]], 1).is_err() && mesh.add_box([0.0; 3], [f32::NAN; 3], 1).is_err()
    );
    // Sizes that double would make a plain surface-area split as deep as there are triangles.
    for size in (0..6000).map(|at| 1.01_f32.powi(at - 4000)) {
        mesh.add_triangles(&[[size, 0.0, 0.0], [size, size, 0.0], [size, 0.0, size]], &[[0, 1, 2]], 1).unwrap();
    }
    assert!(Level::new(&mesh).cast(&Cast::ray([-1.0, 1e-9, 1e-9], [9e8, 1e-9, 1e-9])).is_some());
}
