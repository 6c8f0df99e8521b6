@echo off
rem Sets the variables that the script of Visual Studio 17.10 was seen to set, and Platform, which that of 18.4 adds.
rem cmd splits -vcvars_ver=14.44 into two arguments.
echo ran>>C:\t\vcvars.log
pushd ..\..\..
set "VSINSTALLDIR=%CD%\"
popd
set "VCToolsVersion=%2"
set "VCINSTALLDIR=%VSINSTALLDIR%VC\"
set "VCToolsInstallDir=%VCINSTALLDIR%Tools\MSVC\%2\"
set "VCToolsRedistDir=%VCINSTALLDIR%Redist\MSVC\%2\"
set "VCIDEInstallDir=%VSINSTALLDIR%Common7\IDE\VC\"
set "DevEnvDir=%VSINSTALLDIR%Common7\IDE\"
set "VS170COMNTOOLS=%VSINSTALLDIR%Common7\Tools\"
set "VCPKG_ROOT=%VCINSTALLDIR%vcpkg"

set "UCRTVersion=10.0.26100.0"
set "WindowsSdkDir=C:\Program Files (x86)\Windows Kits\10\"
set "UniversalCRTSdkDir=%WindowsSdkDir%"
set "WindowsSDKVersion=%UCRTVersion%\"
set "WindowsSDKLibVersion=%UCRTVersion%\"
set "WindowsSdkBinPath=%WindowsSdkDir%bin\"
set "WindowsSdkVerBinPath=%WindowsSdkDir%bin\%UCRTVersion%\"
set "WindowsLibPath=%WindowsSdkDir%UnionMetadata\%UCRTVersion%;%WindowsSdkDir%References\%UCRTVersion%"
set "ExtensionSdkDir=C:\Program Files (x86)\Microsoft SDKs\Windows Kits\10\ExtensionSDKs"

set "FrameworkDir=C:\Windows\Microsoft.NET\Framework64\"
set "FrameworkDir64=%FrameworkDir%"
set FrameworkVersion=v4.0.30319
set FrameworkVersion64=v4.0.30319
set Framework40Version=v4.0
set __DOTNET_ADD_64BIT=1
set __DOTNET_PREFERRED_BITNESS=64

set "__headers=%WindowsSdkDir%Include\%UCRTVersion%"
set "EXTERNAL_INCLUDE=%VCToolsInstallDir%include;%__headers%\ucrt;%__headers%\um;%__headers%\shared"
set __headers=
set "INCLUDE=%EXTERNAL_INCLUDE%;%INCLUDE%"
set "LIB=%VCToolsInstallDir%lib\x64;%WindowsSdkDir%Lib\%UCRTVersion%\um\x64;%LIB%"
set "LIBPATH=%VCToolsInstallDir%lib\x64;%WindowsLibPath%;%FrameworkDir%%FrameworkVersion%"
set "__VSCMD_PREINIT_PATH=%PATH%"
set "PATH=%VCToolsInstallDir%bin\Hostx64\x64;%WindowsSdkVerBinPath%x64;%PATH%;%VSINSTALLDIR%Common7\IDE"

set CommandPromptType=Native
set is_x64_arch=true
set Platform=x64
set VisualStudioVersion=17.0
set VSCMD_ARG_app_plat=Desktop
set VSCMD_ARG_HOST_ARCH=x64
set VSCMD_ARG_TGT_ARCH=x64
set VSCMD_VER=17.14.0
echo [vcvarsall.bat] Environment initialized for: 'x64'
