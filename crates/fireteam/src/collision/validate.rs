//! Checks a whole bounding volume hierarchy.

use super::bvh::{Bvh, LEAF, Leaf, MAX_DEPTH, WIDTH};
use crate::base::math::Vec3;
use crate::base::validate::{Checked, require};

/// What a walk through the hierarchy has met so far.
#[derive(Default)]
struct Visited {
    nodes: usize,
    leaves: usize,
    triangles: Vec<u32>,
}

impl Bvh {
    pub(super) fn validate(&self) -> Checked {
        let mut visited = Visited::default();
        self.validate_node(0, 0, [Vec3::MIN, Vec3::MAX], &mut visited)?;
        let is_tree = visited.nodes == self.nodes.len() && visited.leaves == self.leaves.len();
        require(is_tree, "a node or a leaf has no parent, or has two")?;
        visited.triangles.sort_unstable();
        require(visited.triangles.windows(2).all(|pair| pair[0] != pair[1]), "a triangle is in two leaves")
    }

    /// `min` and `max` are the corners of the space that is inside every box above the node.
    fn validate_node(&self, index: u32, depth: usize, [min, max]: [Vec3; 2], visited: &mut Visited) -> Checked {
        let node = self.nodes.get(index as usize).ok_or("a node does not exist")?;
        require(depth < MAX_DEPTH, "a node is too deep for a cast's stack")?;
        visited.nodes += 1;
        for (lane, &child) in node.children.iter().enumerate() {
            let [low, high] = [0, 1].map(|side| Vec3::from(node.planes.map(|planes| planes[side][lane])));
            if low == Vec3::INFINITY && high == Vec3::NEG_INFINITY {
                continue;
            }
            let inside = [min.max(low), max.min(high)];
            if child & LEAF == 0 {
                require(child > index, "a node comes before its parent")?;
                self.validate_node(child, depth + 1, inside, visited)?;
            } else {
                let leaf = self.leaves.get((child ^ LEAF) as usize).ok_or("a leaf does not exist")?;
                validate_leaf(leaf, inside, visited)?;
            }
        }
        Ok(())
    }
}

fn validate_leaf(leaf: &Leaf, [min, max]: [Vec3; 2], visited: &mut Visited) -> Checked {
    visited.leaves += 1;
    for lane in 0..WIDTH {
        let is_inside = leaf.triangle(lane).iter().all(|corner| corner.cmpge(min).all() && corner.cmple(max).all());
        require(is_inside, "a triangle is outside a box that is above it")?;
        if lane > 0 && leaf.triangles[lane] == leaf.triangles[0] {
            require(leaf.layers[lane] == 0, "a leaf's spare lane is on a layer")?;
        } else {
            visited.triangles.push(leaf.triangles[lane]);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;
    use crate::collision::Mesh;
    use crate::collision::build::build;
    use crate::collision::test_mesh::random_mesh;

    #[test]
    fn a_built_hierarchy_passes_however_lopsided_its_mesh() {
        let mut rng = Rng::for_test();
        for triangles in [0, 1, 8, 9, 1000] {
            assert_eq!(build(&random_mesh(&mut rng, triangles)).validate(), Ok(()));
        }
        // Each triangle is a little larger than the last, so that the best split peels off only a few.
        let mut mesh = Mesh::new();
        let mut size = 1e-9;
        while size < 1e8 {
            mesh.push([Vec3::X * size, Vec3::Y * size, Vec3::Z * size], 1);
            size *= 1.02;
        }
        assert_eq!(build(&mesh).validate(), Ok(()));
    }

    #[test]
    fn each_kind_of_damage_is_noticed() {
        let mesh = random_mesh(&mut Rng::for_test(), 200);
        let damages: [fn(&mut Bvh); 4] = [
            |bvh| bvh.nodes[0].planes[1][1][0] -= 0.5,
            |bvh| bvh.nodes[0].children[0] = bvh.nodes[0].children[1],
            |bvh| bvh.leaves[0].triangles[0] = bvh.leaves[1].triangles[0],
            |bvh| bvh.leaves[2].corners[0][0][0] = 99.0,
        ];
        for (index, damage) in damages.iter().enumerate() {
            let mut bvh = build(&mesh);
            damage(&mut bvh);
            assert!(bvh.validate().is_err(), "damage {index}");
        }
    }
}
