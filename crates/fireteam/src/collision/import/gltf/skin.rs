//! Poses a skinned mesh by its joints, as the file's nodes have them.

use glam::{DAffine3, DMat4, DVec3};

use super::accessor;
use super::buffer::Buffers;
use super::document::get;
use super::schema::Primitive;

/// A skin's joints, each as the transform from the mesh's own space to the world.
pub(super) struct Pose(Vec<DAffine3>);

impl Pose {
    /// `transforms` has each node's transform to the world.
    pub(super) fn new(skin: usize, transforms: &[DAffine3], buffers: &mut Buffers<'_>) -> Result<Self, String> {
        let skin = get(&buffers.document.skins, skin, "skin")?;
        buffers.allow_values(skin.joints.len() as u64)?;
        let joints = skin.joints.iter().map(|joint| get(transforms, joint.index(), "node").copied());
        let mut joints = joints.collect::<Result<Vec<_>, _>>()?;
        if let Some(matrices) = skin.inverse_bind_matrices {
            let matrices = accessor::read::<16>(buffers, matrices.index())?;
            if matrices.len() < joints.len() {
                return Err("its skin has fewer inverse bind matrices than joints".into());
            }
            for (joint, matrix) in joints.iter_mut().zip(matrices) {
                *joint *= DAffine3::from_mat4(DMat4::from_cols_array(&matrix));
            }
        }
        Ok(Self(joints))
    }

    /// Moves a primitive's vertices to where its joints put them, and returns whether that mirrors each.
    pub(super) fn apply(
        &self,
        primitive: &Primitive,
        positions: &mut [DVec3],
        buffers: &mut Buffers<'_>,
    ) -> Result<Vec<bool>, String> {
        let mut blends = vec![Blend::default(); positions.len()];
        // Each set has four more joints for every vertex.
        for set in 0.. {
            let attribute = |name: &str| primitive.attributes.get(&format!("{name}_{set}"));
            let Some((joints, weights)) = attribute("JOINTS").zip(attribute("WEIGHTS")) else { break };
            let joints = accessor::read::<4>(buffers, joints.index())?;
            let weights = accessor::read::<4>(buffers, weights.index())?;
            if joints.len() != positions.len() || weights.len() != positions.len() {
                return Err("its positions, joints and weights differ in number".into());
            }
            for (vertex, blend) in blends.iter_mut().enumerate() {
                for (joint, weight) in joints[vertex].into_iter().zip(weights[vertex]) {
                    if weight > 0.0 {
                        blend.add(get(&self.0, joint as usize, "joint")?, positions[vertex], weight);
                    }
                }
            }
        }

        for (position, blend) in positions.iter_mut().zip(&blends) {
            // Quantized weights do not quite add up to one, and a vertex with none stays as it was modelled.
            if blend.weight > 0.0 {
                *position = blend.position / blend.weight;
            }
        }
        Ok(blends.iter().map(|blend| blend.handedness < 0.0).collect())
    }
}

/// The weighted sums over one vertex's joints.
#[derive(Clone, Default)]
struct Blend {
    position: DVec3,
    /// Negative if joints that mirror the vertex have most of the weight.
    handedness: f64,
    weight: f64,
}

impl Blend {
    fn add(&mut self, joint: &DAffine3, position: DVec3, weight: f64) {
        self.position += joint.transform_point3(position) * weight;
        self.handedness += joint.matrix3.determinant().signum() * weight;
        self.weight += weight;
    }
}
