@echo off
rem Does what the real script does to the environment. cmd splits -vcvars_ver=14.44 into two arguments.
echo ran>>C:\t\vcvars.log
pushd ..\..\..
set "VSINSTALLDIR=%CD%\"
popd
set "VCToolsVersion=%2"
set "VCToolsInstallDir=%VSINSTALLDIR%VC\Tools\MSVC\%2\"
set "WindowsSdkDir=C:\Program Files (x86)\Windows Kits\10\"
set "WindowsSDKVersion=10.0.26100.0\"
set "INCLUDE=%VCToolsInstallDir%include;%WindowsSdkDir%Include\10.0.26100.0\um;%INCLUDE%"
set "LIB=%VCToolsInstallDir%lib\x64;%WindowsSdkDir%Lib\10.0.26100.0\um\x64;%LIB%"
set "__VSCMD_PREINIT_PATH=%PATH%"
set "PATH=%VCToolsInstallDir%bin\Hostx64\x64;%WindowsSdkDir%bin\10.0.26100.0\x64;%PATH%;%VSINSTALLDIR%Common7\IDE"
set Platform=x64
set VSCMD_VER=17.14.0
echo [vcvarsall.bat] Environment initialized for: 'x64'
