//! Draws a scene's triangles.

use std::{collections::HashMap, ffi::CStr};

use anyhow::{Context, Result};
use mfv_format::Size;
use windows::{
    Win32::Graphics::{
        Direct3D::{D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST, Fxc::D3DCompile},
        Direct3D11::*,
        Dxgi::Common::*,
    },
    core::{PCSTR, s},
};

use crate::{
    presenter::labels,
    scene::{LabelId, Paint, Scene, Slot},
};

const SOURCE: &str = include_str!("scene.hlsl");
const SHADERS: [&CStr; 4] = [c"solid", c"checker", c"color", c"alpha"];
const VERTEX_BYTES: u32 = 20;

pub(super) struct Painter {
    pub device: ID3D11Device,
    pub context: ID3D11DeviceContext,
    shaders: Vec<ID3D11PixelShader>,
    /// Smooth, then sharp.
    samplers: [ID3D11SamplerState; 2],
    labels: HashMap<LabelId, ID3D11ShaderResourceView>,
}

/// What a call leaves in its last argument.
pub(super) fn made<T>(make: impl FnOnce(*mut Option<T>) -> windows::core::Result<()>) -> Result<T> {
    let mut object = None;
    make(&mut object)?;
    object.context("Direct3D made nothing")
}

fn compile(entry: &CStr, profile: PCSTR) -> Result<Vec<u8>> {
    let (source, entry) = (SOURCE.as_ptr().cast(), PCSTR(entry.as_ptr().cast()));
    // SAFETY: the strings outlive the call, and the blob is as long as it says.
    unsafe {
        let blob = made(|out| {
            D3DCompile(source, SOURCE.len(), None, None, None, entry, profile, 0, 0, out, None)
        })
        .context("its shaders do not compile")?;
        Ok(std::slice::from_raw_parts(blob.GetBufferPointer().cast(), blob.GetBufferSize())
            .to_vec())
    }
}

pub(super) fn describe_texture(size: Size, bind: D3D11_BIND_FLAG) -> D3D11_TEXTURE2D_DESC {
    D3D11_TEXTURE2D_DESC {
        Width: size.width,
        Height: size.height,
        MipLevels: 1,
        ArraySize: 1,
        Format: DXGI_FORMAT_R8G8B8A8_UNORM,
        SampleDesc: DXGI_SAMPLE_DESC { Count: 1, Quality: 0 },
        BindFlags: bind.0 as u32,
        ..Default::default()
    }
}

/// `rgba` has no padding.
pub(super) fn picture(
    device: &ID3D11Device,
    size: Size,
    rgba: &[u8],
) -> Result<ID3D11ShaderResourceView> {
    assert!(rgba.len() as u64 >= size.area() * 4);
    let data = D3D11_SUBRESOURCE_DATA {
        pSysMem: rgba.as_ptr().cast(),
        SysMemPitch: size.width * 4,
        SysMemSlicePitch: 0,
    };
    let shape = describe_texture(size, D3D11_BIND_SHADER_RESOURCE);
    // SAFETY: the bytes fill the texture.
    unsafe {
        let texture = made(|out| device.CreateTexture2D(&shape, Some(&data), Some(out)))?;
        made(|out| device.CreateShaderResourceView(&texture, None, Some(out)))
    }
}

impl Painter {
    /// Sets the state that never changes. The runtime's renderer leaves it alone.
    pub fn new(device: ID3D11Device) -> Result<Self> {
        let element = |name, format, offset| D3D11_INPUT_ELEMENT_DESC {
            SemanticName: name,
            Format: format,
            AlignedByteOffset: offset,
            ..Default::default()
        };
        let elements = [
            element(s!("POSITION"), DXGI_FORMAT_R32G32_FLOAT, 0),
            element(s!("TEXCOORD"), DXGI_FORMAT_R32G32_FLOAT, 8),
            element(s!("COLOR"), DXGI_FORMAT_R8G8B8A8_UNORM, 16),
        ];
        let over = D3D11_RENDER_TARGET_BLEND_DESC {
            BlendEnable: true.into(),
            SrcBlend: D3D11_BLEND_ONE,
            DestBlend: D3D11_BLEND_INV_SRC_ALPHA,
            BlendOp: D3D11_BLEND_OP_ADD,
            SrcBlendAlpha: D3D11_BLEND_ONE,
            DestBlendAlpha: D3D11_BLEND_INV_SRC_ALPHA,
            BlendOpAlpha: D3D11_BLEND_OP_ADD,
            RenderTargetWriteMask: D3D11_COLOR_WRITE_ENABLE_ALL.0 as u8,
        };
        let blend = D3D11_BLEND_DESC { RenderTarget: [over; 8], ..Default::default() };
        let raster = D3D11_RASTERIZER_DESC {
            FillMode: D3D11_FILL_SOLID,
            CullMode: D3D11_CULL_NONE,
            DepthClipEnable: true.into(),
            ..Default::default()
        };
        let filters = [D3D11_FILTER_MIN_MAG_MIP_LINEAR, D3D11_FILTER_MIN_MAG_MIP_POINT];
        let [smooth, sharp] = filters.map(|filter| D3D11_SAMPLER_DESC {
            Filter: filter,
            AddressU: D3D11_TEXTURE_ADDRESS_CLAMP,
            AddressV: D3D11_TEXTURE_ADDRESS_CLAMP,
            AddressW: D3D11_TEXTURE_ADDRESS_CLAMP,
            ComparisonFunc: D3D11_COMPARISON_NEVER,
            ..Default::default()
        });
        let place = compile(c"place", s!("vs_4_0"))?;
        // SAFETY: the device checks the descriptions.
        unsafe {
            let context = device.GetImmediateContext()?;
            context.IASetInputLayout(&made(|out| {
                device.CreateInputLayout(&elements, &place, Some(out))
            })?);
            context.IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
            context.VSSetShader(
                &made(|out| device.CreateVertexShader(&place, None, Some(out)))?,
                None,
            );
            context.RSSetState(&made(|out| device.CreateRasterizerState(&raster, Some(out)))?);
            context.OMSetBlendState(
                &made(|out| device.CreateBlendState(&blend, Some(out)))?,
                None,
                u32::MAX,
            );
            let shaders = SHADERS.into_iter().map(|entry| {
                let code = compile(entry, s!("ps_4_0"))?;
                made(|out| device.CreatePixelShader(&code, None, Some(out)))
            });
            let sampler = |shape| made(|out| device.CreateSamplerState(shape, Some(out)));
            let (shaders, samplers) =
                (shaders.collect::<Result<_>>()?, [sampler(&smooth)?, sampler(&sharp)?]);
            Ok(Self { device, context, shaders, samplers, labels: HashMap::new() })
        }
    }

    pub fn draw(
        &mut self,
        scene: &Scene,
        pictures: &HashMap<Slot, ID3D11ShaderResourceView>,
        target: &ID3D11Texture2D,
    ) -> Result<()> {
        labels::update(&mut self.labels, scene, |label| {
            picture(&self.device, label.size, &label.rgba)
        })?;
        let Self { device, context, .. } = &*self;
        let bytes = scene.vertex_bytes();
        let shape = D3D11_BUFFER_DESC {
            ByteWidth: bytes.len() as u32,
            BindFlags: D3D11_BIND_VERTEX_BUFFER.0 as u32,
            ..Default::default()
        };
        let data = D3D11_SUBRESOURCE_DATA { pSysMem: bytes.as_ptr().cast(), ..Default::default() };
        let viewport = D3D11_VIEWPORT {
            Width: scene.size.width as f32,
            Height: scene.size.height as f32,
            MaxDepth: 1.0,
            ..Default::default()
        };
        // SAFETY: the bytes fill the buffer, and each batch lies within it.
        unsafe {
            let vertices = Some(made(|out| device.CreateBuffer(&shape, Some(&data), Some(out)))?);
            let target = made(|out| device.CreateRenderTargetView(target, None, Some(out)))?;
            context.IASetVertexBuffers(0, 1, Some(&vertices), Some(&VERTEX_BYTES), Some(&0));
            context.RSSetViewports(Some(&[viewport]));
            context.OMSetRenderTargets(Some(&[Some(target)]), None);
            for (paint, range) in &scene.batches {
                let (view, is_sharp) = match paint {
                    Paint::Solid | Paint::Checker => (None, true),
                    Paint::Picture { slot, is_sharp, .. } => match pictures.get(slot) {
                        Some(view) => (Some(view), *is_sharp),
                        None => continue,
                    },
                    Paint::Label(id) => (Some(&self.labels[id]), true),
                };
                context.PSSetShader(&self.shaders[paint.shader()], None);
                context.PSSetShaderResources(0, Some(&[view.cloned()]));
                context
                    .PSSetSamplers(0, Some(&[Some(self.samplers[usize::from(is_sharp)].clone())]));
                context.Draw(range.len() as u32, range.start as u32);
            }
            // A swap chain cannot be resized while its buffer is bound.
            context.OMSetRenderTargets(None, None);
            context.PSSetShaderResources(0, Some(&[None]));
        }
        Ok(())
    }
}
